package mysql_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/table"
)

// noTriggerRight is all that an overwrite can use, but for the rights to see triggers and other databases.
const noTriggerRight = "SELECT, INSERT, DELETE, CREATE, DROP, ALTER"

// saveAs overwrites a table with a query's rows as the database's own user.
func (s *server) saveAs(query, name string) error {
	return s.save(query, table.Overwrite, "dbtable", name, "user", s.config.DBName, "password", "")
}

func (s *server) definition(name string) string {
	var text string
	require.NoError(s.t, s.db.QueryRow("SHOW CREATE TABLE "+name).Scan(&name, &text))
	return text
}

func (s *server) ids(name string) string {
	return s.ask("SELECT GROUP_CONCAT(id ORDER BY id) FROM " + name)
}

func TestAnOverwriteKeepsTheTableThatItsRowsFit(t *testing.T) {
	for _, engine := range []string{"InnoDB", "MyISAM"} {
		s := start(t)
		s.exec(`CREATE TABLE t (
				serial INT AUTO_INCREMENT PRIMARY KEY, id INT NOT NULL COMMENT 'kept', name VARCHAR(9), price DECIMAL(9,3),
				seen DATETIME, source CHAR(3) DEFAULT '', twice INT AS (2 * id) STORED,
				UNIQUE KEY by_id (id), KEY by_name (name, price), CONSTRAINT positive CHECK (id > 0)) ENGINE ` + engine + `;
			INSERT INTO t (serial, id) VALUES (70, 1); CREATE VIEW w AS SELECT * FROM t`)
		before := s.definition("t")
		if engine == "MyISAM" && !s.isMariaDB() { // MySQL names the checks of a copy itself.
			before = strings.Replace(before, "positive", "t_chk_1", 1)
		}
		require.NoError(t, s.save("SELECT 'x' AS NAME, 5L AS id, 1.5 AS price, TIMESTAMP '2024-01-02' AS seen", table.Overwrite))
		require.Equal(t, strings.Replace(before, "AUTO_INCREMENT=71", "AUTO_INCREMENT=72", 1), s.definition("t"))
		const all = "SELECT GROUP_CONCAT(CONCAT_WS('|', serial, id, name, price, seen, source, twice)) FROM w"
		require.Equal(t, "71|5|x|1.500|2024-01-02 00:00:00||10", s.ask(all))

		s.view("v", "dbtable 't'")
		s.Refuse("INSERT OVERWRITE v TABLE v", "generated column `twice`")
		require.Regexp(t, "(?i)constraint", s.Refuse("INSERT OVERWRITE v (id) VALUES (-1)"))
		s.Do("INSERT OVERWRITE v (serial, id) SELECT serial, id + 1 FROM v")
		require.Equal(t, "71|6|12", s.ask(all))
	}
}

func TestAnOverwriteKeepsTheGrantsOnATable(t *testing.T) {
	s := start(t)
	login := s.user("USAGE")
	s.exec("CREATE TABLE t (id BIGINT); GRANT SELECT ON t TO " + s.config.DBName + "@localhost")
	for _, query := range []string{"SELECT 1L AS id", "SELECT 1L AS id, 2 AS more"} {
		require.NoError(t, s.save(query, table.Overwrite))
		s.view("v", "dbtable 't', "+login)
		s.Want("SELECT id FROM v", "1")
	}
}

func TestAnOverwriteLosesNoTrigger(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE t (id BIGINT PRIMARY KEY); CREATE TABLE m (id BIGINT) ENGINE MyISAM; CREATE TABLE log (id BIGINT);
		INSERT INTO t VALUES (1); INSERT INTO m VALUES (1);
		CREATE TRIGGER added AFTER INSERT ON t FOR EACH ROW INSERT INTO log VALUES (NEW.id);
		CREATE TRIGGER gone AFTER DELETE ON t FOR EACH ROW INSERT INTO log VALUES (-OLD.id);
		CREATE TRIGGER other AFTER INSERT ON m FOR EACH ROW INSERT INTO log VALUES (NEW.id)`)
	s.user(noTriggerRight)
	require.NoError(t, s.saveAs("SELECT 2L AS id", "t"))
	require.Equal(t, "-1,2", s.ids("log"))
	require.ErrorContains(t, s.saveAs("SELECT 3L AS id, 1 AS more", "t"), "trigger")
	require.ErrorContains(t, s.saveAs("SELECT 3L AS id", "m"), "trigger")
	require.ErrorContains(t, s.save("SELECT 'a' AS id", table.Overwrite), "would lose its trigger")
	require.Equal(t, "2|1", s.ids("t")+"|"+s.ids("m"))
	require.Equal(t, "3", s.ask("SELECT count(*) FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = DATABASE()"))

	s.exec("DROP TRIGGER other")
	require.ErrorContains(t, s.saveAs("SELECT 3L AS id", "m"), "the right TRIGGER")
	for _, scope := range []string{"m", s.config.DBName + ".*", "*.*"} {
		s.user(noTriggerRight)
		s.exec("GRANT TRIGGER ON " + scope + " TO " + s.config.DBName + "@localhost")
		require.NoError(t, s.saveAs("SELECT 3L AS id", "m"), scope)
	}
}

func TestAnOverwriteHarmsNoTableThatDependsOnIt(t *testing.T) {
	s, elsewhere := start(t), start(t)
	const parent = "`pärent 1`"
	s.exec("CREATE TABLE " + parent + " (id BIGINT PRIMARY KEY, name VARCHAR(500) UNIQUE); INSERT INTO " + parent + " VALUES (1, 'a');" +
		"CREATE TABLE free LIKE " + parent + "; CREATE TABLE parts (id BIGINT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2")
	for _, action := range []string{"CASCADE", "SET NULL", "RESTRICT"} {
		elsewhere.exec("CREATE TABLE child (id BIGINT, FOREIGN KEY (id) REFERENCES " + s.config.DBName + "." + parent +
			" (id) ON DELETE " + action + "); INSERT INTO child VALUES (1)")
		before := elsewhere.definition("child")
		for _, query := range []string{"SELECT 2L AS id, 'b' AS name", "SELECT 2L AS id, 'b' AS name, 1 AS more"} {
			require.ErrorContains(t, s.save(query, table.Overwrite, "dbtable", parent), elsewhere.config.DBName+".child")
			for rights, reason := range map[string]string{"ALL": "is named by one", "SELECT, INSERT, DELETE": "the right ALTER"} {
				if !s.isMariaDB() { // MySQL 8.4 shows InnoDB's list to anyone.
					reason = elsewhere.config.DBName + ".child"
				}
				s.user(rights)
				require.ErrorContains(t, s.saveAs(query, parent), reason)
			}
		}
		require.Equal(t, "1|1", s.ids(parent)+"|"+elsewhere.ids("child"))
		require.Equal(t, before, elsewhere.definition("child"))
		elsewhere.exec("DROP TABLE child")
	}

	// Asking whether there is a foreign key neither changes a table nor waits for its readers.
	s.user(noTriggerRight)
	before := s.definition("free")
	_, err := s.another().Exec("BEGIN; SELECT * FROM free")
	require.NoError(t, err)
	require.NoError(t, s.saveAs("SELECT 2L AS id, 'b' AS name", "free"))
	require.NoError(t, s.saveAs("SELECT 2L AS id", "parts"))
	require.Equal(t, before, s.definition("free"))
}

func TestAnOverwriteKeepsTheTablesOwnForeignKeys(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE parent (id INT PRIMARY KEY); INSERT INTO parent VALUES (1), (2), (3);
		CREATE TABLE t (id INT PRIMARY KEY, boss INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE,
			FOREIGN KEY (boss) REFERENCES t (id));
		INSERT INTO t VALUES (1, NULL), (2, 1)`)
	require.NoError(t, s.save("VALUES (2, NULL), (3, 2) AS v(id, boss)", table.Overwrite))
	require.ErrorContains(t, s.save("SELECT 9 AS id, 9 AS boss", table.Overwrite), "foreign key constraint fails")
	require.ErrorContains(t, s.save("SELECT 1 AS id, 1 AS boss, 1 AS more", table.Overwrite), "would lose its foreign key")
	require.Equal(t, "2,3|1,2,3", s.ids("t")+"|"+s.ids("parent"))
}

func TestTheTriggersOfAnOverwriteLeaveNoOrphans(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE t (id INT); CREATE TABLE parent (id INT PRIMARY KEY);
		CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE);
		INSERT INTO t VALUES (1); INSERT INTO parent VALUES (1), (2); INSERT INTO child VALUES (1), (2);
		CREATE TRIGGER gone AFTER DELETE ON t FOR EACH ROW DELETE FROM parent WHERE id = OLD.id`)
	require.NoError(t, s.save("SELECT 3 AS id", table.Overwrite))
	require.Equal(t, "2|2", s.ids("parent")+"|"+s.ids("child"))
}

func TestAnOverwriteKeepsATablesHistory(t *testing.T) {
	s := start(t)
	if !s.isMariaDB() {
		t.Skip("only MariaDB has system versioning")
	}
	s.exec("CREATE TABLE t (id INT PRIMARY KEY) WITH SYSTEM VERSIONING; INSERT INTO t VALUES (1); UPDATE t SET id = 2")
	require.NoError(t, s.save("SELECT 3 AS id", table.Overwrite))
	require.ErrorContains(t, s.save("SELECT 'a' AS id", table.Overwrite), "would lose its history")
	require.Equal(t, "3|1,2,3", s.ids("t")+"|"+s.ids("t FOR SYSTEM_TIME ALL"))
}

func TestAViewOrAMergeTableIsNotOverwritten(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE part (id INT) ENGINE MyISAM; INSERT INTO part VALUES (1); CREATE VIEW t AS SELECT * FROM part;
		CREATE TABLE merged (id INT) ENGINE MERGE UNION (part) INSERT_METHOD LAST`)
	require.ErrorContains(t, s.save("SELECT 2 AS id", table.Overwrite), "it is a view")
	require.ErrorContains(t, s.save("SELECT 2 AS id", table.Overwrite, "dbtable", "merged"), "keeps its rows")
	require.Equal(t, "1", s.ids("part"))
}

func TestAnOverwriteChangesOnlyTheColumnsThatDoNotFit(t *testing.T) {
	s := start(t)
	s.exec(`CREATE TABLE t (id INT PRIMARY KEY, n INT, price DECIMAL(9,1), ratio DOUBLE(5,1), day DATE, code INT, gone INT,
		KEY by_n (n, id), KEY by_code (code), KEY by_gone (gone)); INSERT INTO t (id) VALUES (9)`)
	require.ErrorContains(t, s.save("SELECT 1 AS id", table.Overwrite), "its index `by_n`")
	require.NoError(t, s.save("SELECT 1L AS id, 'x' AS added, 0.5D AS n, 1.25 AS price, 0.25D AS ratio,"+
		" TIMESTAMP_NTZ '2024-01-02 03:04:05' AS day, '007' AS code", table.Overwrite))
	s.view("v", "dbtable 't', preferTimestampNTZ true")
	require.Equal(t, "struct<id:int,added:string,n:double,price:decimal(3,2),ratio:double,day:timestamp_ntz,code:string>",
		s.Schema("TABLE v"))
	s.Want("TABLE v", "1|x|0.5|1.25|0.25|2024-01-02 03:04:05|007")
	const indexes = "SELECT GROUP_CONCAT(INDEX_NAME, ':', COLUMN_NAME ORDER BY INDEX_NAME, SEQ_IN_INDEX)" +
		" FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE()"
	require.Equal(t, "by_code:code,by_n:n,by_n:id,PRIMARY:id", s.ask(indexes))

	require.NoError(t, s.save("VALUES ('a'), ('A'), ('a ') AS v(added)", table.Overwrite, "primaryKey", "added"))
	require.Equal(t, "PRIMARY:added", s.ask(indexes))
	for _, length := range []string{"3", "300"} {
		require.NoError(t, s.save("SELECT repeat('x', "+length+") AS added", table.Overwrite,
			"createTableColumnTypes", "added VARCHAR("+length+")"))
		require.Contains(t, s.definition("t"), "varchar("+length+")")
	}
}

func TestAnOverwriteFromItsOwnRowsLosesNoOtherWrite(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id INT); CREATE TABLE m (id INT) ENGINE MyISAM; INSERT INTO t VALUES (1); INSERT INTO m VALUES (1)")
	p, other := s.proxy(), s.another()
	writeBefore := func(step, name string, check func(error)) {
		p.before(func(packet string) bool {
			if strings.Contains(packet, step) {
				_, err := other.Exec("SET innodb_lock_wait_timeout = 1; INSERT INTO " + name + " VALUES (7)")
				check(err)
			}
			return true
		})
	}
	s.viewAt(p, "v", "dbtable 't'")
	writeBefore("INSERT INTO", "t", func(err error) { assert.ErrorContains(t, err, "Lock wait timeout") })
	s.Do("INSERT OVERWRITE v SELECT id + 1 FROM v")
	require.Equal(t, 1, p.count("INSERT INTO"))
	require.Equal(t, "2", s.ids("t"))

	s.viewAt(p, "v", "dbtable 'm'")
	writeBefore("INSERT INTO", "m", func(err error) { assert.NoError(t, err) })
	s.Refuse("INSERT OVERWRITE v SELECT id + 1 FROM v", "CONCURRENT_WRITE")
	require.Equal(t, "1,7", s.ids("m"))

	writeBefore("RENAME TABLE `m`", "m", func(err error) { assert.NoError(t, err) })
	message := s.Refuse("INSERT OVERWRITE v SELECT id + 1 FROM v", "the rows were replaced", "_gosql_kept_")
	kept := regexp.MustCompile(`_gosql_kept_\d+`).FindString(message)
	require.Equal(t, "2,8|1,7,7", s.ids("m")+"|"+s.ids(kept))
	s.exec("DROP TABLE " + kept)
}

func TestAnOldTableThatCannotBeDroppedIsReported(t *testing.T) {
	s := start(t)
	s.exec("CREATE TABLE t (id INT PRIMARY KEY)")
	p, other := s.proxy(), s.another()
	p.before(func(packet string) bool {
		if strings.Contains(packet, "RENAME TABLE") {
			_, err := other.Exec("CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES t (id))")
			assert.NoError(t, err)
		}
		return true
	})
	err := s.save("SELECT 1 AS id, 2 AS more", table.Overwrite,
		"url", "jdbc:mysql://"+p.address+"/"+s.config.DBName, "sslMode", "DISABLED")
	require.ErrorContains(t, err, "the old ones are left in `_gosql_old_")
	s.exec("DROP TABLE child")
	require.NoError(t, s.save("SELECT 1 AS id, 2 AS more", table.Overwrite))
	require.Equal(t, "t", s.tables())
}
