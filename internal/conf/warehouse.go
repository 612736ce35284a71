package conf

// WarehouseDir is the folder in which tables outlast the process.
var WarehouseDir = verbatim("spark.sql.warehouse.dir", "", "The folder that keeps databases, tables, views and functions; without one they last as long as the Session.")
