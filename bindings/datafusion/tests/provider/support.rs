use std::fs::File;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::ipc::reader::FileReader;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use datafusion::datasource::MemTable;
use datafusion::physical_plan::{ExecutionPlan, collect};
use datafusion::prelude::{SessionConfig, SessionContext};
use lakescan_datafusion::{LakescanExec, LakescanTable, TableOptions};

pub type Plan = Arc<dyn ExecutionPlan>;

const TABLES: &str = concat!(env!("LAKESCAN_LIB_DIR"), "/datafusion-tables");

pub fn location(name: &str) -> String {
    format!("{TABLES}/{name}/table")
}

pub async fn open(name: &str, options: TableOptions) -> Arc<LakescanTable> {
    Arc::new(LakescanTable::open(&location(name), options).await.unwrap())
}

pub fn config(partitions: usize) -> SessionConfig {
    SessionConfig::new().with_target_partitions(partitions)
}

/// A session in which `t` is the table.
pub async fn session(name: &str, config: SessionConfig) -> SessionContext {
    let context = SessionContext::new_with_config(config);
    lakescan_datafusion::register_table(&context, "t", &location(name))
        .await
        .unwrap();
    context
}

pub fn known_rows(name: &str) -> Vec<RecordBatch> {
    let file = File::open(format!("{TABLES}/{name}/rows.arrow")).unwrap();
    FileReader::try_new(file, None)
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

/// A session in which `t` holds the table's known rows in memory.
pub fn memory_session(name: &str) -> SessionContext {
    let batches = known_rows(name);
    let table = MemTable::try_new(batches[0].schema(), vec![batches]).unwrap();
    let context = SessionContext::new_with_config(config(1));
    context.register_table("t", Arc::new(table)).unwrap();
    context
}

/// The rows as sorted text.
pub fn format_rows(batches: &[RecordBatch]) -> Vec<String> {
    let options = FormatOptions::new().with_null("NULL");
    let mut rows = Vec::new();
    for batch in batches {
        let columns = batch.columns().iter();
        let columns: Vec<_> = columns
            .map(|it| ArrayFormatter::try_new(it, &options).unwrap())
            .collect();
        for row in 0..batch.num_rows() {
            let values = columns.iter().map(|column| column.value(row).to_string());
            rows.push(Vec::from_iter(values).join("|"));
        }
    }
    rows.sort();
    rows
}

pub async fn plan(context: &SessionContext, sql: &str) -> Plan {
    let frame = context.sql(sql).await.expect(sql);
    frame.create_physical_plan().await.expect(sql)
}

/// The rows, and the plan that gave them.
pub async fn run(context: &SessionContext, sql: &str) -> (Vec<String>, Plan) {
    let plan = plan(context, sql).await;
    let batches = collect(plan.clone(), context.task_ctx()).await.expect(sql);
    (format_rows(&batches), plan)
}

pub fn scans(plan: &Plan) -> Vec<Plan> {
    if plan.is::<LakescanExec>() {
        return vec![plan.clone()];
    }
    plan.children().into_iter().flat_map(scans).collect()
}

/// Summed over the plan's scans.
pub fn metric(plan: &Plan, name: &str) -> usize {
    let values = scans(plan).into_iter().map(|scan| {
        let metrics = scan.metrics().unwrap();
        let named = metrics.iter().filter(|it| it.value().name() == name);
        named.map(|it| it.value().as_usize()).sum::<usize>()
    });
    values.sum()
}
