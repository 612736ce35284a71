package syntax

// This file is about tables that keep their past. Where Delta Lake's grammar takes 'path' in place of a name,
// the parser gives the name delta.`path`.

// AsOf is VERSION AS OF version, or TIMESTAMP AS OF timestamp.
type AsOf struct {
	At
	Version   string // as it was written, without quotes; it counts if Timestamp is nil
	Timestamp Expr
}

// DescribeHistory is DESCRIBE HISTORY table [LIMIT count].
type DescribeHistory struct {
	At
	Table ObjectName
	Limit *int64
	// Otherwise is what the same words mean to Spark without Delta Lake: a column of the table named history.
	// It is nil if they cannot mean that.
	Otherwise *Describe
}

// DescribeDetail is DESCRIBE DETAIL table.
type DescribeDetail struct {
	At
	Table     ObjectName
	Otherwise *Describe // as in [DescribeHistory]
}

// Optimize is OPTIMIZE table [WHERE condition] [ZORDER BY (columns)].
type Optimize struct {
	At
	Table     ObjectName
	Where     Expr   // may be nil
	WhereText string // Where as it was written
	ZOrderBy  [][]string
}

// Vacuum is VACUUM table [RETAIN number HOURS] [DRY RUN].
type Vacuum struct {
	At
	Table       ObjectName
	RetainHours *float64
	DryRun      bool
}

// Restore is RESTORE [TABLE] table [TO] and a version or a timestamp.
type Restore struct {
	At
	Table ObjectName
	AsOf  AsOf
}

func (*DescribeHistory) statement() {}
func (*DescribeDetail) statement()  {}
func (*Optimize) statement()        {}
func (*Vacuum) statement()          {}
func (*Restore) statement()         {}
