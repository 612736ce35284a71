package mysql_test

import (
	"database/sql"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/gosql-engine/gosql/internal/engine/databasesuite"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

func TestSuite(t *testing.T) {
	databasesuite.Run(t, func(t *testing.T) databasesuite.Database {
		s := start(t)
		return databasesuite.Database{
			Scheme: "mysql", Address: s.config.Addr, Name: s.config.DBName, User: s.config.User, Password: s.config.Passwd,
			Ask: s.rows,
			NewUser: func(password string) string {
				s.reader()
				s.exec("ALTER USER " + s.config.DBName + "@localhost IDENTIFIED BY '" + password + "'")
				return s.config.DBName
			},
			Quote: func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" },

			Tables:        "SHOW TABLES",
			OtherSessions: "SELECT count(*) FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ID <> CONNECTION_ID()",
			Sleep:         "SLEEP(%v)", InstantType: "TIMESTAMP", WallClockType: "DATETIME",

			Certificate: os.Getenv("GOSQL_TEST_MYSQL_CERT"), AuthorityOption: "serverSslCert",
			Unencrypted: "DISABLED", Unchecked: "REQUIRED", ByRoot: "VERIFY_CA", OneSecond: "1000",
		}
	})
}

// rows returns the rows of a statement, with colons between the cells.
func (s *server) rows(statement string) (all []string, err error) {
	rows, err := s.db.QueryContext(s.t.Context(), statement)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		cells, texts := make([]any, len(names)), make([]string, len(names))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		err = rows.Scan(cells...)
		for i, cell := range cells {
			texts[i] = cell.(*sql.NullString).String
		}
		all = append(all, strings.Join(texts, ":"))
	}
	return all, err
}

func TestAllowedURLsLeadToNoOtherDatabaseAndNoFile(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (line TEXT)")
	s.setGlobal("local_infile", "1")
	s.Session = enginetest.Start(t, "gosql.files.root="+t.TempDir(),
		"gosql.files.allowedUrls=jdbc:mariadb://"+s.config.Addr+"/"+s.config.DBName)
	create := func(options string) string { return "CREATE TEMP VIEW w " + s.using(s.config.Addr, options) }
	s.view("v", "dbtable '"+s.config.DBName+".t'")
	s.Refuse(create("dbtable 'mysql.user'"), "/mysql lies outside")
	const load = `dbtable 't', sessionInitStatement "LOAD DATA LOCAL INFILE 'suite_test.go' INTO TABLE t"`
	s.Refuse(create(load), "not registered")
	s.Refuse(create(load+", allowAllFiles true"), "allowallfiles is not supported")
	s.Want("TABLE v")
}
