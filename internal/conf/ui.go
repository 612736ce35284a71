package conf

// Settings of the web UI. They are read when a session starts.
var (
	UIEnabled = boolean("spark.ui.enabled", false, "Serve the web UI on 127.0.0.1 from the start of the Session.")
	UIPort    = integer("spark.ui.port", 4040, 0, 65535, "The web UI's port; if it is taken, the next 16 are tried. 0 is any free port.")
)
