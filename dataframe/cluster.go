package dataframe

// FieldPath is how a cluster's plan learns which field is edited.
func (path fieldEdit) FieldPath() []string { return path }

// OnlyNames tells a cluster's plan to send the argument alone: Spark names it so itself.
func (namedByText) OnlyNames() {}
