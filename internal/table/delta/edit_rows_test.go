package delta_test

import "testing"

// Spark has deleted the rows 1 and 4 of this table, and moved the row 6, with a deletion vector.
func TestEditsLeaveOutTheRowsOfADeletionVector(t *testing.T) {
	f := sparkTable(t, "ids")
	name := "delta.`" + f.root + "`"
	f.Want("UPDATE "+name+" SET s.b = 0 WHERE id IN (1, 3)", "1")
	f.Want("SELECT id, s.b FROM "+name+" ORDER BY id", "2|20", "3|0", "5|50", "6|60")

	f = sparkTable(t, "ids")
	name = "delta.`" + f.root + "`"
	f.Want("DELETE FROM "+name+" WHERE id < 6", "3")
	f.Want("SELECT id, s.a FROM "+name, "6|7")
}
