//! Schemas, pushdown, statistics and partitions.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion::catalog::TableProvider;
use datafusion::common::stats::Precision;
use datafusion::common::{DFSchema, Statistics};
use datafusion::logical_expr::TableProviderFilterPushDown::{Exact, Inexact, Unsupported};
use datafusion::physical_plan::{StatisticsArgs, collect, displayable};
use datafusion::prelude::{SessionContext, col, lit};
use lakescan_datafusion::{LakescanTable, TableOptions};

use crate::support::{
    config, format_rows, location, memory_session, metric, open, plan, run, scans, session,
};

#[tokio::test]
async fn strings_are_views_and_partitions_dictionaries_unless_switched_off() {
    let dictionary = DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8));
    for (views, wanted) in [
        (true, [dictionary, DataType::Utf8View, DataType::BinaryView]),
        (false, [DataType::Utf8, DataType::Utf8, DataType::Binary]),
    ] {
        let schema = open("delta", TableOptions::default().with_view_types(views))
            .await
            .schema();
        let kind = |name| schema.field_with_name(name).unwrap().data_type().clone();
        assert_eq!(["region", "Odd, Name", "bytes"].map(kind), wanted);
    }
}

#[tokio::test]
async fn padded_and_collated_strings_are_filtered_by_datafusion() {
    let ours = session("special_strings", config(1)).await;
    let theirs = memory_session("special_strings");
    for filter in ["c <> 'ab'", "c = 'ab'", "s = 'a'", "s IS NULL"] {
        let sql = format!("SELECT * FROM t WHERE {filter}");
        assert_eq!(run(&ours, &sql).await.0, run(&theirs, &sql).await.0);
    }
}

#[tokio::test]
async fn settings_reach_the_library_unless_they_are_the_providers() {
    let context = SessionContext::new();
    let first = open("delta", TableOptions::default().set("at", 0)).await;
    context.register_table("t", first).unwrap();
    assert_eq!(run(&context, "SELECT max(id) FROM t").await.0, ["499"]);
    for (key, words) in [
        ("where", "is the provider's"),
        ("att", "unknown setting 'att'"),
    ] {
        let options = TableOptions::default().set(key, "1");
        let error = LakescanTable::open(&location("delta"), options)
            .await
            .unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn projections_are_checked_and_may_repeat_or_be_empty() {
    let (context, table) = (
        SessionContext::new(),
        open("delta", TableOptions::default()).await,
    );
    let (state, filter) = (context.state(), [col("id").eq(lit(7_i64))]);
    let error = table
        .scan(&state, Some(&[0, 14]), &[], None)
        .await
        .unwrap_err();
    assert!(
        error.to_string().contains("14 columns, so none is 14"),
        "{error}"
    );
    for (projection, wanted) in [(&[0, 0][..], "7|7"), (&[], "")] {
        let scan = table
            .scan(&state, Some(projection), &filter, None)
            .await
            .unwrap();
        assert_eq!(
            format_rows(&collect(scan, context.task_ctx()).await.unwrap()),
            [wanted]
        );
    }
}

#[tokio::test]
async fn filters_are_classed() {
    let (context, table) = (
        SessionContext::new(),
        open("delta", TableOptions::default()).await,
    );
    let schema = DFSchema::try_from(table.schema()).unwrap();
    for (sql, wanted) in [
        ("id > 3 AND (region = 'north' OR NOT flag)", Exact),
        ("small IN (1, 2) OR \"Odd, Name\" LIKE 'a%'", Exact),
        ("(place.floor = 1) IS NOT TRUE", Exact),
        ("tags IS NULL", Exact),
        ("real = 0.0", Exact),
        ("real > 0.5", Inexact),
        ("NOT (real > 0.5)", Inexact),
        ("id > 3 AND id % 2 = 0", Inexact),
        ("NOT (id > 3 AND id % 2 = 0)", Unsupported),
        ("id > 3 OR id % 2 = 0", Unsupported),
        ("(real > 0.5) IS NOT TRUE", Unsupported),
        ("CAST(id AS INT) = small", Unsupported),
        ("id = 'abc'", Unsupported),
        ("\"Odd, Name\" LIKE 'a\\%'", Unsupported),
    ] {
        let filter = context.parse_sql_expr(sql, &schema).unwrap();
        assert_eq!(
            table.supports_filters_pushdown(&[&filter]).unwrap(),
            [wanted],
            "{sql}"
        );
    }
}

#[tokio::test]
async fn coerced_filters_leave_no_residual() {
    let context = session("delta", config(1)).await;
    for filter in [
        "region IN ('north', 'a', 'b', 'c') AND day = '2024-02-29'",
        "region LIKE 'n%h' AND small < id",
        "price BETWEEN 0.5 AND 1.5 OR bytes = X'00'",
        "moment > '1970-01-01T00:00:00+01:00' AND local < '1980-01-01'",
        "place.city = 'a'",
    ] {
        let plan = plan(&context, &format!("SELECT id FROM t WHERE {filter}")).await;
        let shown = displayable(plan.as_ref()).indent(false).to_string();
        assert!(
            shown.contains("filter=") && !shown.contains("FilterExec"),
            "{shown}"
        );
    }
}

/// It is exact when it is offered, and has a bare NULL by the time of the scan.
#[tokio::test]
async fn a_filter_that_is_rewritten_after_its_pushdown_is_still_applied() {
    let sql = "SELECT count(*) FROM t WHERE (\"Odd, Name\" NOT IN (NULL, 'a_b')) IS FALSE";
    let (wanted, _) = run(&memory_session("delta"), sql).await;
    assert_eq!(run(&session("delta", config(2)).await, sql).await.0, wanted);
}

#[tokio::test]
async fn a_limit_is_not_spent_on_rows_that_datafusion_will_drop() {
    let context = SessionContext::new_with_config(config(1));
    let (state, table) = (
        context.state(),
        open("delta", TableOptions::default()).await,
    );
    let odd = (col("id") % lit(2_i64)).eq(lit(1_i64));
    for (filter, rows) in [(col("id").lt(lit(10_i64)), 10), (odd, 450)] {
        let scan = table
            .scan(&state, Some(&[0]), &[filter], Some(3))
            .await
            .unwrap();
        assert_eq!(
            format_rows(&collect(scan, context.task_ctx()).await.unwrap()).len(),
            rows
        );
    }
}

async fn statistics(name: &str, sql: &str) -> Arc<Statistics> {
    let scan = scans(&plan(&session(name, config(2)).await, sql).await).remove(0);
    (scan.statistics_from_inputs(&[], &StatisticsArgs::new())).unwrap()
}

#[tokio::test]
async fn a_row_count_is_exact_estimated_or_unknown() {
    for (name, filter, wanted) in [
        ("delta", "true", Precision::Exact(900)),
        ("delta", "\"Odd, Name\" = 'a'", Precision::Inexact(90)),
        ("iceberg", "true", Precision::Exact(900)),
        ("many_files", "true", Precision::Absent),
        ("empty", "true", Precision::Exact(0)),
    ] {
        let sql = format!("SELECT * FROM t WHERE {filter}");
        assert_eq!(
            statistics(name, &sql).await.num_rows,
            wanted,
            "{name}: {sql}"
        );
    }
    let range = statistics(
        "iceberg",
        "SELECT small FROM t WHERE id >= 100 AND id < 400",
    )
    .await;
    assert!(matches!(range.num_rows, Precision::Inexact(299..=300)));
}

#[tokio::test]
async fn columns_have_bounds_unless_they_are_floats() {
    let found = statistics("delta", "SELECT id, real, local FROM t").await;
    let [id, real, local] = &found.column_statistics[..] else {
        panic!("{found}");
    };
    assert_eq!(id.max_value, Precision::Exact(899_i64.into()));
    assert_eq!(id.null_count, Precision::Exact(0));
    assert_eq!([&real.min_value, &real.max_value], [&Precision::Absent; 2]);
    assert!(matches!(local.max_value, Precision::Inexact(_)));
}

#[tokio::test]
async fn only_exact_statistics_answer_a_query() {
    for (name, sql, scanned) in [
        (
            "delta",
            "SELECT count(*), count(small), min(price), max(day) FROM t",
            0,
        ),
        ("delta", "SELECT count(*) FROM t WHERE region = 'north'", 0),
        ("delta", "SELECT min(real), max(single) FROM t", 1),
        ("delta", "SELECT max(id) FROM t WHERE small = 1", 1),
        ("iceberg_deletes", "SELECT count(*) FROM t", 1),
    ] {
        let (rows, plan) = run(&session(name, config(2)).await, sql).await;
        assert_eq!(rows, run(&memory_session(name), sql).await.0);
        assert_eq!(scans(&plan).len(), scanned, "{sql}");
    }
}

#[tokio::test]
async fn partitions_share_a_large_file_unless_they_may_run_apart() {
    for (sharing, partitions) in [(true, 4), (false, 1)] {
        let key = "datafusion.execution.enable_file_stream_work_stealing";
        let context = session("large_file", config(4).set_bool(key, sharing)).await;
        let (sums, plan) = run(&context, "SELECT sum(id), count(id) FROM t").await;
        assert_eq!(sums, ["319999600000|800000"]);
        let scan = scans(&plan).remove(0);
        assert_eq!(scan.properties().partitioning.partition_count(), partitions);
        assert_eq!(metric(&plan, "files_kept"), 1);
    }
}

#[tokio::test]
async fn a_table_that_only_the_kernel_reads_is_one_partition() {
    let context = session("kernel_only", config(4)).await;
    let (rows, plan) = run(&context, "SELECT id FROM t WHERE id > 3").await;
    assert_eq!(rows, ["4"]);
    assert!(
        displayable(plan.as_ref())
            .indent(false)
            .to_string()
            .contains("engine=kernel")
    );
    assert_eq!(metric(&plan, "files_pruned"), 1);
}
