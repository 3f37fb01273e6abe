"""The workloads in DuckDB."""

import time

import duckdb

import contender


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def sum_by_key(path: str) -> contender.Report:
    db = duckdb.connect()
    db.sql("create table records (k ubigint, v bigint)")
    db.begin()
    for keys, values in contender.record_chunks(path):
        db.register("chunk", {"k": keys, "v": values})
        db.sql("insert into records from chunk")
    db.commit()
    start = time.perf_counter()
    db.sql("create table sums as select k, sum(v)::bigint v from records group by k")
    seconds = time.perf_counter() - start
    sums = db.sql("from sums").fetchnumpy()
    return seconds, contender.group_checksum(sums["k"], sums["v"])


def lines(path: str) -> str:
    return f"read_csv({quoted(path)}, header=false, delim='\x01', quote='', columns={{s: 'text'}}, auto_detect=false)"


def write_ranked(source: str, out: str) -> None:
    query = f"select s, count(*) n from {source} group by s order by n desc, s"
    duckdb.sql(f"copy ({query}) to {quoted(out)} (header false, delimiter '\t', quote '')")


def count(path: str, out: str) -> None:
    write_ranked(lines(path), out)


def count_unicode_words(path: str, out: str) -> None:
    words = f"regexp_extract_all(lower(s), {quoted(contender.UNICODE_WORD)})"
    write_ranked(f"(select unnest({words}) s from {lines(path)})", out)


def groupby(query: str, path: str, out: str) -> None:
    duckdb.sql(f"copy (with self as (from {quoted(path)}) {query}) to {quoted(out)} (header true)")


if __name__ == "__main__":
    contender.main({"sum": sum_by_key}, {"count": count, "groupby": groupby, "wordcount-unicode": count_unicode_words})
