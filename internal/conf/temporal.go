package conf

import "github.com/gosql-engine/gosql/internal/value/calendar"

// TimeZone is the zone in which timestamps are read, printed and taken apart.
var TimeZone = declare("spark.sql.session.timeZone", calendar.MachineZone().ID(),
	"The zone in which timestamps are read, printed and taken apart; by default the machine's.",
	func(id string) (*calendar.Zone, error) {
		if machine := calendar.MachineZone(); id == machine.ID() {
			return machine, nil
		}
		return calendar.LoadZone(id)
	})
