#!/bin/sh
# Rewrites the answers in answers.txt with MariaDB's. The arguments go to the
# mariadb client, as in: ./record.sh -h 127.0.0.1 -P 33306 -u root
# The database gosql_answers on that server is dropped and made again.
set -eu
cd "$(dirname "$0")"
mariadb --no-defaults "$@" -e 'DROP DATABASE IF EXISTS gosql_answers; CREATE DATABASE gosql_answers CHARACTER SET utf8mb4 COLLATE utf8mb4_bin'
grep '^> ' answers.txt | cut -c3- | while IFS= read -r sql; do
	printf '> %s\n' "$sql"
	mariadb --no-defaults "$@" --default-character-set=utf8mb4 --batch --raw --comments gosql_answers \
		-e "SET NAMES utf8mb4 COLLATE utf8mb4_bin; SET time_zone = '+00:00'; $sql"
done >answers.new
mv answers.new answers.txt
