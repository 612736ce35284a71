package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
)

// visits makes page views in the order of time. Pages, visitors and search words are skewed.
const visits = `SELECT i AS id, TIMESTAMP '2024-03-01' + to_seconds(i * 2592000 // %[1]d) AS seen, seen::DATE AS day,
	(hash(visitor_rank) >> 2)::BIGINT AS visitor, (hash(visitor_rank * 1000 + i * 720 // %[1]d) >> 2)::BIGINT AS session, site::INT AS site,
	'https://' || ['www.', '', 'm.', 'shop.'][1 + site %% 4] || word(100 + site) || '.example/' || word(page %% 97) || '/' || word(page)
		|| CASE page %% 3 WHEN 0 THEN '.html' WHEN 1 THEN '?item=' || page * 7919 || '&sort=' || word(page %% 11) ELSE '/' END AS url,
	word(page) || ' ' || word(page // 3) || ' ' || word(page %% 1009) || ' | ' || upper(word(100 + site)) AS title,
	CASE WHEN origin %% 3 = 0 THEN '' ELSE ['https://www.', 'http://', 'https://'][1 + origin %% 7 %% 3] || word(100 + origin %% 4001) || '.example/' || word(origin) END AS referrer,
	CASE WHEN evenly(i, 4, 7) = 0 THEN word(phrase) || ' ' || word(phrase %% 313) ELSE '' END AS search,
	'Browser/' || 80 + agent %% 50 || '.0 (' || ['Windows', 'Android', 'iPhone', 'Macintosh', 'Linux'][1 + agent %% 5] || '; ' || word(agent) || ')' AS user_agent,
	upper(syllable(skewed(visitor_rank, 7, 100))) AS country, skewed(visitor_rank, 8, 5000)::INT AS city, syllable(skewed(visitor_rank, 9, 30)) AS language,
	evenly(visitor_rank, 10, 4294967296) AS address, [1920, 390, 1366, 412, 2560, 768][1 + skewed(visitor_rank, 11, 6)]::SMALLINT AS screen_width,
	agent %% 5 IN (1, 2) AS mobile, evenly(i, 12, 12) = 0 AS reload, [200, 304, 404, 302, 500][1 + skewed(i, 13, 5) * (evenly(i, 14, 5) = 0)::INT]::SMALLINT AS status,
	(20 + skewed(i, 15, 20000))::INT AS load_millis, (500 + skewed(i, 16, 3000000))::INT AS bytes, evenly(i, 17, 101)::TINYINT AS scrolled,
	CASE WHEN evenly(i, 18, 60) = 0 THEN (1 + skewed(i, 19, 400))::INT END AS campaign,
	CASE WHEN evenly(i, 20, 200) = 0 THEN (evenly(i, 21, 30000) / 100)::DECIMAL(9, 2) END AS revenue
	FROM (SELECT i, skewed(i, 1, 1000000) AS page, skewed(page, 2, 3000) AS site, skewed(i, 3, 300000) AS origin, skewed(i, 5, 500000) AS phrase,
		CASE WHEN i %% 2 = 0 THEN skewed(i, 6, %[1]d // 4) ELSE evenly(i, 6, %[1]d // 4 + 1) END AS visitor_rank, skewed(visitor_rank, 22, 2000) AS agent
		FROM range(%[1]d) t(i))`

// webSuite has one Parquet table of 24 columns and 10 million rows at scale 1.
var webSuite = suite{
	name: "web",
	generate: func(ctx context.Context, db *sql.DB, folder string, scale float64) error {
		return errors.Join(invent(ctx, db), export(ctx, db, fmt.Sprintf(visits, int(1e7*scale)), filepath.Join(folder, "visits.parquet"), "FORMAT parquet"))
	},
	queries: listed(
		[]string{`SELECT count(*) AS n, avg(load_millis) AS millis, sum(bytes) AS bytes, sum(revenue) AS revenue FROM visits WHERE status = 200`},
		[]string{`SELECT count(DISTINCT visitor) AS visitors FROM visits`},
		[]string{`SELECT count(DISTINCT url) AS pages FROM visits`},
		[]string{`SELECT country, count(*) AS n, count(DISTINCT visitor) AS visitors FROM visits GROUP BY country ORDER BY visitors DESC, country LIMIT 10`},
		[]string{`SELECT url, count(*) AS n FROM visits GROUP BY url ORDER BY n DESC, url LIMIT 10`},
		[]string{`SELECT search, count(DISTINCT visitor) AS visitors FROM visits WHERE search <> '' GROUP BY search ORDER BY visitors DESC, search LIMIT 10`},
		[]string{`SELECT visitor, day, count(*) AS n, avg(scrolled) AS scrolled FROM visits GROUP BY visitor, day ORDER BY n DESC, visitor, day LIMIT 10`},
		[]string{`SELECT count(*) AS n FROM visits WHERE url LIKE '%sort=ba%'`},
		[]string{`SELECT search, min(url) AS url, count(*) AS n FROM visits WHERE title LIKE '%tion %' AND url NOT LIKE '%.html' AND search <> ''
			GROUP BY search ORDER BY n DESC, search LIMIT 10`},
		[]string{`SELECT regexp_extract(referrer, '^https?://(?:www[.])?([^/]+)/', 1) AS host, count(*) AS n, avg(length(referrer)) AS size
			FROM visits WHERE referrer <> '' GROUP BY 1 ORDER BY n DESC, host LIMIT 20`},
		[]string{
			`SELECT status, count(*) AS n FROM visits WHERE user_agent RLIKE '/1[0-9]+[.]0 .(Android|iPhone)' GROUP BY status`,
			`SELECT status, count(*) AS n FROM visits WHERE regexp_matches(user_agent, '/1[0-9]+[.]0 .(Android|iPhone)') GROUP BY status`,
		},
		[]string{`SELECT id, url, title, referrer, load_millis FROM visits WHERE NOT reload ORDER BY bytes DESC, id LIMIT 10`},
		[]string{`SELECT title, count(*) AS n FROM visits WHERE day BETWEEN DATE '2024-03-10' AND DATE '2024-03-12' AND mobile AND status <> 404
			GROUP BY title ORDER BY n DESC, title LIMIT 10`},
		[]string{`SELECT day, hour(seen) AS hour, count(*) AS n, count(campaign) AS from_campaigns FROM visits GROUP BY 1, 2 ORDER BY 1, 2`},
		[]string{`SELECT views, count(*) AS sessions FROM (SELECT count(*) AS views FROM visits GROUP BY session) s GROUP BY views ORDER BY views LIMIT 20`},
		[]string{`SELECT site, url, n FROM (SELECT site, url, count(*) AS n, row_number() OVER (PARTITION BY site ORDER BY count(*) DESC, url) AS place
			FROM visits WHERE site < 50 GROUP BY site, url) p WHERE place <= 3 ORDER BY site, n DESC, url`},
	),
}
