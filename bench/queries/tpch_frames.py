"""The queries of `tpch_sql`, as a user of Polars would write them."""

from collections.abc import Callable, Mapping
from datetime import date

import polars
from polars import LazyFrame, col

from bench.queries.tpch_sql import Q11_SHARE

Frames = Mapping[str, LazyFrame]
_VOLUME = col("l_extendedprice") * (1 - col("l_discount"))


def _during(column: str, first: date, end: date) -> polars.Expr:
    return col(column).is_between(first, end, closed="left")


def _nations_of(t: Frames, region: str) -> LazyFrame:
    regions = t["region"].filter(col("r_name") == region)
    return regions.join(t["nation"], left_on="r_regionkey", right_on="n_regionkey")


def _suppliers_of(t: Frames, nation: str) -> LazyFrame:
    nations = t["nation"].filter(col("n_name") == nation)
    return t["supplier"].join(nations, left_on="s_nationkey", right_on="n_nationkey")


def q1(t: Frames) -> LazyFrame:
    return (
        t["lineitem"]
        .filter(col("l_shipdate") <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            sum_qty=col("l_quantity").sum(),
            sum_base_price=col("l_extendedprice").sum(),
            sum_disc_price=_VOLUME.sum(),
            sum_charge=(_VOLUME * (1 + col("l_tax"))).sum(),
            avg_qty=col("l_quantity").mean(),
            avg_price=col("l_extendedprice").mean(),
            avg_disc=col("l_discount").mean(),
            count_order=polars.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q2(t: Frames) -> LazyFrame:
    columns = ["s_acctbal", "s_name", "n_name", "p_partkey", "p_mfgr"]
    return (
        t["part"]
        .filter(col("p_size") == 15, col("p_type").str.ends_with("BRASS"))
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(t["supplier"], left_on="ps_suppkey", right_on="s_suppkey")
        .join(_nations_of(t, "EUROPE"), left_on="s_nationkey", right_on="n_nationkey")
        .filter(col("ps_supplycost") == col("ps_supplycost").min().over("p_partkey"))
        .select(*columns, "s_address", "s_phone", "s_comment")
        .sort("s_acctbal", "n_name", "s_name", "p_partkey", descending=[True, False, False, False])
        .head(100)
    )


def q3(t: Frames) -> LazyFrame:
    return (
        t["customer"]
        .filter(col("c_mktsegment") == "BUILDING")
        .join(t["orders"], left_on="c_custkey", right_on="o_custkey")
        .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
        .filter(col("o_orderdate") < date(1995, 3, 15), col("l_shipdate") > date(1995, 3, 15))
        .group_by("o_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=_VOLUME.sum())
        .select("o_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)
    )


def q4(t: Frames) -> LazyFrame:
    late = t["lineitem"].filter(col("l_commitdate") < col("l_receiptdate"))
    return (
        t["orders"]
        .filter(_during("o_orderdate", date(1993, 7, 1), date(1993, 10, 1)))
        .join(late, left_on="o_orderkey", right_on="l_orderkey", how="semi")
        .group_by("o_orderpriority")
        .len("order_count")
        .sort("o_orderpriority")
    )


def q5(t: Frames) -> LazyFrame:
    return (
        _nations_of(t, "ASIA")
        .join(t["customer"], left_on="n_nationkey", right_on="c_nationkey")
        .join(t["orders"], left_on="c_custkey", right_on="o_custkey")
        .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
        .join(
            t["supplier"],
            left_on=["l_suppkey", "n_nationkey"],
            right_on=["s_suppkey", "s_nationkey"],
        )
        .filter(_during("o_orderdate", date(1994, 1, 1), date(1995, 1, 1)))
        .group_by("n_name")
        .agg(revenue=_VOLUME.sum())
        .sort("revenue", descending=True)
    )


def q6(t: Frames) -> LazyFrame:
    return (
        t["lineitem"]
        .filter(
            _during("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)),
            col("l_discount").is_between(0.05, 0.07),
            col("l_quantity") < 24,
        )
        .select(revenue=(col("l_extendedprice") * col("l_discount")).sum())
    )


def q7(t: Frames) -> LazyFrame:
    nations = t["nation"].filter(col("n_name").is_in(["FRANCE", "GERMANY"]))
    selling = nations.select(s_nationkey="n_nationkey", supp_nation="n_name")
    buying = nations.select(c_nationkey="n_nationkey", cust_nation="n_name")
    return (
        t["customer"]
        .join(buying, on="c_nationkey")
        .join(t["orders"], left_on="c_custkey", right_on="o_custkey")
        .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
        .join(
            t["supplier"].join(selling, on="s_nationkey"), left_on="l_suppkey", right_on="s_suppkey"
        )
        .filter(
            col("supp_nation") != col("cust_nation"),
            col("l_shipdate").is_between(date(1995, 1, 1), date(1996, 12, 31)),
        )
        .group_by("supp_nation", "cust_nation", l_year=col("l_shipdate").dt.year())
        .agg(revenue=_VOLUME.sum())
        .sort("supp_nation", "cust_nation", "l_year")
    )


def q8(t: Frames) -> LazyFrame:
    selling = t["nation"].select(s_nationkey="n_nationkey", nation="n_name")
    brazilian = polars.when(col("nation") == "BRAZIL").then(_VOLUME).otherwise(0)
    return (
        t["part"]
        .filter(col("p_type") == "ECONOMY ANODIZED STEEL")
        .join(t["lineitem"], left_on="p_partkey", right_on="l_partkey")
        .join(t["supplier"], left_on="l_suppkey", right_on="s_suppkey")
        .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
        .join(t["customer"], left_on="o_custkey", right_on="c_custkey")
        .join(_nations_of(t, "AMERICA"), left_on="c_nationkey", right_on="n_nationkey")
        .join(selling, on="s_nationkey")
        .filter(col("o_orderdate").is_between(date(1995, 1, 1), date(1996, 12, 31)))
        .group_by(o_year=col("o_orderdate").dt.year())
        .agg(mkt_share=brazilian.sum().cast(float) / _VOLUME.sum().cast(float))
        .sort("o_year")
    )


def q9(t: Frames) -> LazyFrame:
    return (
        t["part"]
        .filter(col("p_name").str.contains("green"))
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(t["supplier"], left_on="ps_suppkey", right_on="s_suppkey")
        .join(
            t["lineitem"], left_on=["p_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"]
        )
        .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
        .join(t["nation"], left_on="s_nationkey", right_on="n_nationkey")
        .group_by(nation="n_name", o_year=col("o_orderdate").dt.year())
        .agg(sum_profit=(_VOLUME - col("ps_supplycost") * col("l_quantity")).sum())
        .sort("nation", "o_year", descending=[False, True])
    )


def q10(t: Frames) -> LazyFrame:
    details = ["c_acctbal", "n_name", "c_address", "c_phone", "c_comment"]
    return (
        t["customer"]
        .join(t["orders"], left_on="c_custkey", right_on="o_custkey")
        .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
        .join(t["nation"], left_on="c_nationkey", right_on="n_nationkey")
        .filter(
            _during("o_orderdate", date(1993, 10, 1), date(1994, 1, 1)), col("l_returnflag") == "R"
        )
        .group_by("c_custkey", "c_name", *details)
        .agg(revenue=_VOLUME.sum())
        .select("c_custkey", "c_name", "revenue", *details)
        .sort("revenue", descending=True)
        .head(20)
    )


def q11(t: Frames) -> LazyFrame:
    return (
        t["partsupp"]
        .join(_suppliers_of(t, "GERMANY"), left_on="ps_suppkey", right_on="s_suppkey")
        .group_by("ps_partkey")
        .agg(stock_value=(col("ps_supplycost") * col("ps_availqty")).sum())
        .filter(col("stock_value") > col("stock_value").sum() * Q11_SHARE)
        .sort("stock_value", descending=True)
    )


def q12(t: Frames) -> LazyFrame:
    high = col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])
    return (
        t["orders"]
        .join(t["lineitem"], left_on="o_orderkey", right_on="l_orderkey")
        .filter(
            col("l_shipmode").is_in(["MAIL", "SHIP"]),
            col("l_commitdate") < col("l_receiptdate"),
            col("l_shipdate") < col("l_commitdate"),
            _during("l_receiptdate", date(1994, 1, 1), date(1995, 1, 1)),
        )
        .group_by("l_shipmode")
        .agg(high_line_count=high.sum(), low_line_count=(~high).sum())
        .sort("l_shipmode")
    )


def q13(t: Frames) -> LazyFrame:
    orders = t["orders"].filter(~col("o_comment").str.contains("special.*requests"))
    return (
        t["customer"]
        .join(orders, left_on="c_custkey", right_on="o_custkey", how="left")
        .group_by("c_custkey")
        .agg(c_count=col("o_orderkey").count())
        .group_by("c_count")
        .len("custdist")
        .sort("custdist", "c_count", descending=True)
    )


def q14(t: Frames) -> LazyFrame:
    promoted = polars.when(col("p_type").str.starts_with("PROMO")).then(_VOLUME).otherwise(0)
    return (
        t["lineitem"]
        .filter(_during("l_shipdate", date(1995, 9, 1), date(1995, 10, 1)))
        .join(t["part"], left_on="l_partkey", right_on="p_partkey")
        .select(promo_revenue=100.0 * promoted.sum() / _VOLUME.sum())
    )


def q15(t: Frames) -> LazyFrame:
    best = (
        t["lineitem"]
        .filter(_during("l_shipdate", date(1996, 1, 1), date(1996, 4, 1)))
        .group_by("l_suppkey")
        .agg(total_revenue=_VOLUME.sum())
        .filter(col("total_revenue") == col("total_revenue").max())
    )
    return (
        t["supplier"]
        .join(best, left_on="s_suppkey", right_on="l_suppkey")
        .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue")
        .sort("s_suppkey")
    )


def q16(t: Frames) -> LazyFrame:
    blamed = t["supplier"].filter(col("s_comment").str.contains("Customer.*Complaints"))
    return (
        t["part"]
        .filter(
            col("p_brand") != "Brand#45",
            ~col("p_type").str.starts_with("MEDIUM POLISHED"),
            col("p_size").is_in([49, 14, 23, 45, 19, 3, 36, 9]),
        )
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(blamed, left_on="ps_suppkey", right_on="s_suppkey", how="anti")
        .group_by("p_brand", "p_type", "p_size")
        .agg(supplier_cnt=col("ps_suppkey").n_unique())
        .sort("supplier_cnt", "p_brand", "p_type", "p_size", descending=[True, False, False, False])
    )


def q17(t: Frames) -> LazyFrame:
    return (
        t["part"]
        .filter(col("p_brand") == "Brand#23", col("p_container") == "MED BOX")
        .join(t["lineitem"], left_on="p_partkey", right_on="l_partkey")
        .filter(col("l_quantity") < 0.2 * col("l_quantity").mean().over("p_partkey"))
        .select(avg_yearly=col("l_extendedprice").sum() / 7.0)
    )


def q18(t: Frames) -> LazyFrame:
    large = (
        t["lineitem"]
        .group_by("l_orderkey")
        .agg(quantity=col("l_quantity").sum())
        .filter(col("quantity") > 300)
    )
    return (
        t["orders"]
        .join(large, left_on="o_orderkey", right_on="l_orderkey")
        .join(t["customer"], left_on="o_custkey", right_on="c_custkey")
        .select("c_name", "o_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "quantity")
        .sort("o_totalprice", "o_orderdate", descending=[True, False])
        .head(100)
    )


def q19(t: Frames) -> LazyFrame:
    def kind(brand: str, containers: list[str], least: int, size: int) -> polars.Expr:
        return (
            (col("p_brand") == brand)
            & col("p_container").is_in(containers)
            & col("l_quantity").is_between(least, least + 10)
            & col("p_size").is_between(1, size)
        )

    return (
        t["part"]
        .join(t["lineitem"], left_on="p_partkey", right_on="l_partkey")
        .filter(
            col("l_shipmode").is_in(["AIR", "AIR REG"]),
            col("l_shipinstruct") == "DELIVER IN PERSON",
            kind("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
            | kind("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10)
            | kind("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15),
        )
        .select(revenue=_VOLUME.sum())
    )


def q20(t: Frames) -> LazyFrame:
    shipped = (
        t["lineitem"]
        .filter(_during("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)))
        .group_by("l_partkey", "l_suppkey")
        .agg(quantity=col("l_quantity").sum())
    )
    parts = t["part"].filter(col("p_name").str.starts_with("forest"))
    excess = (
        t["partsupp"]
        .join(parts, left_on="ps_partkey", right_on="p_partkey", how="semi")
        .join(shipped, left_on=["ps_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
        .filter(col("ps_availqty") > 0.5 * col("quantity"))
    )
    return (
        _suppliers_of(t, "CANADA")
        .join(excess, left_on="s_suppkey", right_on="ps_suppkey", how="semi")
        .select("s_name", "s_address")
        .sort("s_name")
    )


def q21(t: Frames) -> LazyFrame:
    def others(lines: LazyFrame) -> LazyFrame:
        suppliers = lines.group_by("l_orderkey").agg(
            least=col("l_suppkey").min(), most=col("l_suppkey").max()
        )
        return suppliers.filter(col("least") != col("most"))

    late = t["lineitem"].filter(col("l_receiptdate") > col("l_commitdate"))
    finished = t["orders"].filter(col("o_orderstatus") == "F")
    return (
        late.join(_suppliers_of(t, "SAUDI ARABIA"), left_on="l_suppkey", right_on="s_suppkey")
        .join(finished, left_on="l_orderkey", right_on="o_orderkey")
        .join(others(t["lineitem"]), on="l_orderkey", how="semi")
        .join(others(late), on="l_orderkey", how="anti")
        .group_by("s_name")
        .len("numwait")
        .sort("numwait", "s_name", descending=[True, False])
        .head(100)
    )


def q22(t: Frames) -> LazyFrame:
    balance = col("c_acctbal")
    return (
        t["customer"]
        .with_columns(cntrycode=col("c_phone").str.head(2))
        .filter(col("cntrycode").is_in(["13", "31", "23", "29", "30", "18", "17"]))
        .filter(balance > balance.filter(balance > 0).mean())
        .join(t["orders"], left_on="c_custkey", right_on="o_custkey", how="anti")
        .group_by("cntrycode")
        .agg(numcust=polars.len(), totacctbal=balance.sum())
        .sort("cntrycode")
    )


QUERIES: dict[str, Callable[[Frames], LazyFrame]] = {
    f"q{number}": globals()[f"q{number}"] for number in range(1, 23)
}
