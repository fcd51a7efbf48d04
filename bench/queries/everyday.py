"""Short queries of the kinds that TPC-H lacks, on its tables. Each finds rows at any scale."""

_REVENUE = "sum(l_extendedprice * (1 - l_discount)) AS revenue"
_SCATTERED_KEYS = ", ".join(str(1 + 32 * 9_000 * step) for step in range(20))

QUERIES = {
    "top-price": """
        SELECT l_orderkey, l_linenumber, l_extendedprice, l_comment FROM lineitem
        ORDER BY l_extendedprice DESC, l_orderkey, l_linenumber LIMIT 10""",
    "top-newest": "SELECT * FROM lineitem ORDER BY l_orderkey DESC, l_linenumber LIMIT 100",
    # Any rows will do, so the answer says only that they were read.
    "limit": """
        SELECT count(*) AS lines, min(length(l_comment)) > 0 AS commented
        FROM (SELECT l_comment FROM lineitem LIMIT 1000) AS few""",
    "find-key": "SELECT * FROM lineitem WHERE l_orderkey = 4001",
    "find-keys": f"SELECT * FROM lineitem WHERE l_orderkey IN ({_SCATTERED_KEYS})",
    "find-unsorted": """
        SELECT l_orderkey, l_quantity, l_shipdate, l_shipmode FROM lineitem
        WHERE l_partkey = 150""",
    "like-inside": """
        SELECT count(*) AS lines, sum(l_quantity) AS quantity FROM lineitem
        WHERE l_comment LIKE '%ironic pinto%'""",
    "like-prefix": """
        SELECT o_orderkey, o_totalprice FROM orders WHERE o_clerk LIKE 'Clerk#00000095%'""",
    "like-few-values": "SELECT sum(l_tax) AS tax FROM lineitem WHERE l_shipmode LIKE '%AIR'",
    "count": "SELECT count(*) AS lines FROM lineitem",
    "min-max": """
        SELECT min(l_shipdate) AS earliest, max(l_shipdate) AS latest, max(l_orderkey) AS newest
        FROM lineitem""",
    "count-where": """
        SELECT count(*) AS lines, max(l_extendedprice) AS dearest FROM lineitem
        WHERE l_shipdate >= DATE '1998-06-01'""",
    "count-groups": "SELECT l_shipmode, count(*) AS lines FROM lineitem GROUP BY l_shipmode",
    "join-customer": """
        SELECT o_orderdate, l_partkey, l_quantity, l_extendedprice
        FROM orders JOIN lineitem ON o_orderkey = l_orderkey WHERE o_custkey = 100""",
    "join-range": f"""
        SELECT o_orderpriority, {_REVENUE} FROM orders JOIN lineitem ON o_orderkey = l_orderkey
        WHERE o_orderkey < 5000 AND o_orderstatus = 'F' GROUP BY o_orderpriority""",
    "join-star": f"""
        SELECT s_nationkey, {_REVENUE} FROM lineitem
        JOIN part ON l_partkey = p_partkey JOIN supplier ON l_suppkey = s_suppkey
        WHERE p_name LIKE 'forest%' AND s_acctbal > 5000 GROUP BY s_nationkey""",
}
