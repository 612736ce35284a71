CREATE TEMP VIEW clicks AS SELECT who, timestamp_seconds(s) AS t FROM VALUES ('a', 0), ('a', 5), ('a', 5), ('a', 15), ('a', 26), ('a', NULL), ('b', 3), ('b', 40), (NULL, 1), (NULL, 2) AS v(who, s);
SELECT who, session_window, count(*) FROM clicks GROUP BY who, session_window(t, '10 seconds');
SELECT session_window.start, session_window.end, count(DISTINCT who) FROM clicks GROUP BY session_window(t, '10 seconds') ORDER BY 1;
SELECT upper(who) AS u, session_window(t, '10 seconds'), max(t) FROM clicks GROUP BY u, session_window(t, '10 seconds');
SELECT who, session_window, count(*) FROM clicks GROUP BY who, session_window(t, CASE who WHEN 'a' THEN '4 seconds' WHEN 'b' THEN '1 minute' ELSE '0 seconds' END);
SELECT session_window, count(*) FROM (SELECT CAST(t AS TIMESTAMP_NTZ) AS t FROM clicks) GROUP BY session_window(t, '11 seconds');
SELECT who, session_window(t, '1 day') FROM clicks WHERE who = 'b';
SELECT count(*) FROM clicks GROUP BY session_window(who = 'a', '1 day');
