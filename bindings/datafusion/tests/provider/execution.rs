//! Dynamic filters, errors, cancelling and metrics.

use std::error::Error as _;

use datafusion::physical_plan::collect;
use datafusion::physical_plan::execution_plan::reset_plan_states;
use datafusion::prelude::SessionContext;
use futures::{StreamExt, poll};
use lakescan_datafusion::{Error, register_table};

use crate::support::{config, location, memory_session, metric, plan, run, session};

const MANY_FILES: usize = 2000;
/// It matches one row of the first file, and has to decode all of every other.
const FRUITLESS: &str = "SELECT p FROM t WHERE text LIKE '%x%y%' OR (p = 0 AND text = 'row 0')";

async fn add_keys(context: &SessionContext, values: &str) {
    run(context, &format!("CREATE TABLE keys AS VALUES {values}")).await;
}

/// The Delta table has two files for each of five regions and three days.
#[tokio::test]
async fn a_join_prunes_files_by_their_partition() {
    for (key, values, kept) in [
        ("region", "('north'), ('o''clock')", 12),
        ("day", "(DATE '2024-02-29')", 10),
    ] {
        let sql = format!(
            "SELECT id FROM (SELECT column1 AS k FROM (VALUES {values})) JOIN t ON k = {key}"
        );
        let (wanted, _) = run(&memory_session("delta"), &sql).await;
        for (dynamic, single_partition_rows, opened) in
            [(true, 1 << 20, kept), (true, 0, kept), (false, 0, 30)]
        {
            let config = config(3)
                .set_bool(
                    "datafusion.optimizer.enable_dynamic_filter_pushdown",
                    dynamic,
                )
                .set_usize(
                    "datafusion.optimizer.hash_join_single_partition_threshold",
                    single_partition_rows,
                )
                .set_usize(
                    "datafusion.optimizer.hash_join_single_partition_threshold_rows",
                    single_partition_rows,
                );
            let (rows, plan) = run(&session("delta", config).await, &sql).await;
            assert_eq!(rows, wanted);
            assert_eq!(metric(&plan, "files_opened"), opened, "{sql}");
        }
    }
}

#[tokio::test]
async fn a_file_from_before_the_partitioning_is_not_pruned() {
    let sql = "SELECT id FROM keys JOIN t ON column1 = region";
    let (memory, ours) = (
        memory_session("iceberg"),
        session("iceberg", config(2)).await,
    );
    add_keys(&memory, "('south')").await;
    add_keys(&ours, "('south')").await;
    let (rows, plan) = run(&ours, sql).await;
    assert_eq!(rows, run(&memory, sql).await.0);
    assert_eq!(metric(&plan, "files_opened"), 2);
}

#[tokio::test]
async fn a_join_prunes_row_groups_by_a_data_column() {
    let context = session("large_file", config(1)).await;
    add_keys(&context, "(60000), (60002)").await;
    let (rows, plan) = run(&context, "SELECT id FROM keys JOIN t ON column1 = id").await;
    assert_eq!(rows, ["60000", "60002"]);
    assert_eq!(metric(&plan, "row_groups_pruned"), 15);
}

/// A top-k's filter is only known once the scan is under way.
#[tokio::test]
async fn a_filter_that_tightens_later_prunes_what_has_not_started() {
    let context = session("many_files", config(1)).await;
    let (rows, plan) = run(&context, "SELECT p FROM t ORDER BY p LIMIT 2").await;
    assert_eq!(rows, ["0", "0"]);
    assert!(metric(&plan, "files_opened") < 10);
}

#[tokio::test]
async fn a_top_n_reads_the_most_promising_files_first() {
    let context = session("many_files", config(1)).await;
    let (rows, plan) = run(&context, "SELECT p FROM t ORDER BY p DESC LIMIT 1").await;
    assert_eq!(rows, [(MANY_FILES - 1).to_string()]);
    assert!(metric(&plan, "files_opened") < 10);
}

#[tokio::test]
async fn our_error_is_the_source() {
    let context = session("lost_file", config(2)).await;
    let reading = collect(plan(&context, "SELECT id FROM t").await, context.task_ctx());
    let opening = register_table(&context, "u", &location("absent")).await;
    for (error, phase, words) in [
        (reading.await.unwrap_err(), "read", "lost.parquet"),
        (opening.unwrap_err(), "open", "absent"),
    ] {
        let ours = error.source().unwrap().downcast_ref::<Error>().unwrap();
        assert_eq!((&*ours.status, &*ours.phase), ("not_found", phase));
        assert!(ours.message.contains(words), "{ours}");
    }
}

/// The runtime has one thread, so a scan that held it could not be seen to be pending.
#[tokio::test]
async fn a_scan_that_finds_nothing_still_yields() {
    let context = session("many_files", config(1)).await;
    let plan = plan(&context, FRUITLESS).await;
    let mut batches = plan.execute(0, context.task_ctx()).unwrap();
    assert_eq!(batches.next().await.unwrap().unwrap().num_rows(), 1);
    for _ in 0..10 {
        assert!(poll!(batches.next()).is_pending());
    }
    assert!((2..MANY_FILES).contains(&metric(&plan, "files_opened")));
}

#[tokio::test]
async fn each_run_of_a_plan_gives_all_rows() {
    let context = session("delta", config(3).with_batch_size(100)).await;
    let plan = plan(&context, "SELECT id FROM t").await;
    assert_eq!(plan.properties().partitioning.partition_count(), 3);
    for _ in 0..2 {
        let batches = collect(plan.clone(), context.task_ctx()).await.unwrap();
        assert_eq!(batches.iter().map(|it| it.num_rows()).sum::<usize>(), 900);
    }
}

#[tokio::test]
async fn a_plan_runs_again_after_a_stream_was_dropped() {
    let context = session("delta", config(1)).await;
    let plan = plan(&context, "SELECT id FROM t").await;
    let first = plan.execute(0, context.task_ctx()).unwrap().next().await;
    assert!(first.unwrap().is_ok());
    let batches = collect(plan, context.task_ctx()).await.unwrap();
    assert_eq!(batches.iter().map(|it| it.num_rows()).sum::<usize>(), 900);
}

#[tokio::test]
async fn partitions_that_share_an_unfinished_run_need_a_reset() {
    let context = session("delta", config(3).with_batch_size(100)).await;
    let plan = plan(&context, "SELECT id FROM t").await;
    let first = plan.execute(0, context.task_ctx()).unwrap().next().await;
    assert!(first.unwrap().is_ok());
    let error = collect(plan.clone(), context.task_ctx()).await.unwrap_err();
    assert!(error.to_string().contains("reset the plan"), "{error}");
    let plan = reset_plan_states(plan).unwrap();
    let batches = collect(plan, context.task_ctx()).await.unwrap();
    assert_eq!(batches.iter().map(|it| it.num_rows()).sum::<usize>(), 900);
}

#[tokio::test]
async fn explain_analyze_shows_our_metrics() {
    let context = session("delta", config(2)).await;
    let (rows, _) = run(
        &context,
        "EXPLAIN ANALYZE SELECT id FROM t WHERE region = 'north'",
    )
    .await;
    for words in [
        "LakescanExec: format=delta, version=1, engine=native, partitions=1",
        "filter=\"region\" = 'north'",
        "files_kept=6",
        "files_pruned=24",
        "files_opened=6",
        "row_groups_kept=6",
        "bytes_read=",
    ] {
        assert!(rows[0].contains(words), "no {words} in {}", rows[0]);
    }
}

#[tokio::test]
async fn an_empty_table_has_no_rows() {
    let context = session("empty", config(2)).await;
    assert!(
        run(&context, "SELECT id FROM t WHERE id > 0")
            .await
            .0
            .is_empty()
    );
}
