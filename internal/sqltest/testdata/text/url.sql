CREATE TEMPORARY VIEW urls AS SELECT * FROM VALUES
  ('https://ann:pw@shop.example.org:8443/a%20b/c;v=1?q=x+y&lang=fr&e=#top'), ('http://example.org'), ('http://example.org?#'), ('file:///tmp/x'),
  ('mailto:ann@example.org?subject=hi'), ('/only/path?q=1'), ('example.org/p'), ('//example.org/p'), (''), ('http://under_score.example.org/p'),
  ('http://[2001:db8::1]:80/'), ('http://192.0.2.1:/'), ('http://192.0.2.999/'), ('http://example.org:port/'), ('http://bücher.example/é?q=ü'),
  ('http://a@b@example.org/'), ('http://@example.org./'), ('http://-a.example/'), ('http://123/'), (NULL) AS t(u);
SELECT u, parse_url(u, 'PROTOCOL') FROM urls;
SELECT u, parse_url(u, 'HOST') FROM urls;
SELECT u, parse_url(u, 'AUTHORITY') FROM urls;
SELECT u, parse_url(u, 'USERINFO') FROM urls;
SELECT u, parse_url(u, 'PATH') FROM urls;
SELECT u, parse_url(u, 'FILE') FROM urls;
SELECT u, parse_url(u, 'QUERY') FROM urls;
SELECT u, parse_url(u, 'REF') FROM urls;
SELECT u, parse_url(u, 'QUERY', 'q'), parse_url(u, 'QUERY', 'e'), parse_url(u, 'QUERY', 'l.ng') FROM urls;
SELECT parse_url('http://example.org/?a=1', 'host'), parse_url('http://example.org/?a=1', 'HOST', 'a'), parse_url('http://example.org/', NULL);
SELECT u, try_parse_url(u, 'PATH') FROM VALUES ('http://example.org/a b'), ('http://example.org/%zz'), ('http://example.org/%4'), ('http://'), ('http:'), (':a'), ('1a:b'), ('/a[1]'), ('/a?b[1]'), ('/a#b#c'), ('/a|b'), ('http://[::x]/'), ('/a?{b}'), ('http:/a') AS t(u);
SELECT parse_url('http://example.org/a b', 'PATH');
SELECT parse_url('http://example.org/');
SELECT parse_url(1, 'HOST');
SELECT url_encode('a b+c/d?e=f&g~*-_.é😀'), url_encode(''), url_encode(NULL);
SELECT url_decode('a+b%2Bc%c3%a9'), url_decode('é%FF'), url_decode(NULL);
SELECT url_decode('50%');
SELECT url_decode('%zz');
SELECT try_url_decode(s) FROM VALUES ('%41'), ('%4'), (NULL) AS t(s);
SET spark.sql.ansi.enabled=false;
SELECT parse_url('http://example.org/a b', 'PATH');
