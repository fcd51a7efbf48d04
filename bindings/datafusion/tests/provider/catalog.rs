//! The catalog provider.

use std::sync::mpsc;
use std::time::Duration;

use datafusion::error::DataFusionError;
use datafusion::physical_plan::displayable;
use datafusion::prelude::SessionContext;
use futures::StreamExt;
use lakescan_datafusion::{Error, TableOptions, register_catalog};

use crate::mock::Mock;
use crate::support::{config, location, memory_session, plan, run, session};

const TABLES: &str = "SELECT table_schema, table_name FROM information_schema.tables \
                      WHERE table_type = 'BASE TABLE'";
const COLUMNS: &str = "SELECT table_schema, count(*) FROM information_schema.columns GROUP BY 1";

async fn lake() -> (Mock, SessionContext) {
    let mock = Mock::start();
    let context = SessionContext::new_with_config(config(2).with_information_schema(true));
    register_catalog(&context, "lake", &mock.url, Mock::options())
        .await
        .unwrap();
    mock.routes();
    (mock, context)
}

async fn failure(context: &SessionContext, sql: &str) -> Error {
    let rows = async { context.sql(sql).await?.collect().await };
    match rows.await.expect_err(sql).find_root() {
        DataFusionError::External(source) => source.downcast_ref::<Error>().unwrap().clone(),
        other => panic!("{other}"),
    }
}

#[tokio::test]
async fn a_query_asks_for_its_tables_alone() {
    let (mock, context) = lake().await;
    let known = run(&memory_session("iceberg"), "SELECT id, price FROM t").await;
    for name in ["lake.sales.orders", r#"lake."sales.eu"."v1.2""#] {
        let sql = format!("SELECT id, price FROM {name}");
        assert_eq!(run(&context, &sql).await.0, known.0);
        assert_eq!(mock.routes().len(), 1);
    }
}

#[tokio::test]
async fn a_catalog_in_sqlite() {
    let url = format!("sqlite:///{}", location("iceberg")).replace("/iceberg/table", "/iceberg");
    let (url, options) = (url + "/catalog.db", TableOptions::default());
    let context = SessionContext::new_with_config(config(2).with_information_schema(true));
    register_catalog(&context, "lake", &url, options)
        .await
        .unwrap();
    assert_eq!(run(&context, TABLES).await.0, ["space|table"]);
    let known = run(&memory_session("iceberg"), "SELECT id, price FROM t").await;
    let sql = r#"SELECT id, price FROM lake.space."table""#;
    assert_eq!(run(&context, sql).await.0, known.0);
}

#[tokio::test]
async fn each_query_reads_the_latest_version() {
    let (mock, context) = lake().await;
    for (early, count) in [(true, "200"), (false, "900")] {
        mock.state.lock().unwrap().early = early;
        let sql = "SELECT count(*) FROM lake.sales.orders";
        assert_eq!(run(&context, sql).await.0, [count]);
    }
}

#[tokio::test]
async fn the_plan_is_that_of_a_registered_table() {
    let (_mock, context) = lake().await;
    let other = session("iceberg", config(2)).await;
    for sql in [
        "SELECT price FROM {} t WHERE id = 7",
        "SELECT count(*), max(id) FROM {} t",
        "SELECT price FROM {} t JOIN (VALUES (3), (5)) AS keys (k) ON id = k",
        "SELECT id FROM {} t ORDER BY id DESC LIMIT 2",
    ] {
        let ours = plan(&context, &sql.replace("{}", "lake.sales.orders")).await;
        let theirs = plan(&other, &sql.replace("{}", "t")).await;
        let [ours, theirs] = [ours, theirs].map(|it| displayable(&*it).indent(true).to_string());
        assert_eq!(ours, theirs);
    }
}

#[tokio::test]
async fn the_information_schema_has_every_table() {
    let (mock, context) = lake().await;
    let tables = run(&context, TABLES).await.0;
    assert_eq!(tables, ["sales.eu|v1.2", "sales|orders"]);
    let shown = run(&context, "SHOW TABLES").await.0;
    assert!(shown.contains(&"lake|sales|orders|BASE TABLE".to_owned()));
    assert!(!mock.routes().iter().any(|it| it.contains("/tables/")));
    assert_eq!(run(&context, COLUMNS).await.0, ["sales.eu|14", "sales|14"]);

    mock.refuse("v1.2", 403);
    assert_eq!(run(&context, COLUMNS).await.0, ["sales|14"]);
    let schema = context.catalog("lake").unwrap().schema("sales.eu").unwrap();
    let table = schema.table(&schema.table_names()[0]).await.unwrap();
    let rows = context.read_table(table.unwrap()).unwrap().collect().await;
    assert!(rows.unwrap_err().to_string().contains("not today"));
}

#[tokio::test]
async fn a_failed_look_up_is_the_catalogs_error() {
    let (mock, context) = lake().await;
    let error = failure(&context, "SELECT * FROM lake.sales.ordres").await;
    assert_eq!(error.status, "not_found");
    assert!(error.message.contains("mean 'sales.orders'"), "{error}");
    assert!(!context.table_exist("lake.sales.ordres").unwrap());

    mock.refuse("orders", 403);
    let error = failure(&context, "SELECT * FROM lake.sales.orders").await;
    assert_eq!(error.status, "denied");
    assert!(context.table_exist("lake.sales.orders").unwrap());
}

#[tokio::test]
async fn a_failed_listing_fails_the_query() {
    let (mock, context) = lake().await;
    for (part, sql) in [
        ("namespaces", TABLES),
        ("eu/tables", TABLES),
        ("v1.2", COLUMNS),
    ] {
        mock.refuse(part, 500);
        assert!(failure(&context, sql).await.message.contains("not today"));
    }
    mock.refuse("namespaces", 500);
    let sql = "SELECT schema_name FROM information_schema.schemata WHERE catalog_name = 'lake'";
    assert!(run(&context, sql).await.0[0].contains("not today"));
    let schema = context.catalog("lake").unwrap().schema("sales").unwrap();
    assert!(schema.table_type(&schema.table_names()[0]).await.is_err());

    mock.refuse("nothing", 500);
    assert_eq!(run(&context, TABLES).await.0.len(), 2);
}

#[tokio::test]
async fn it_can_be_the_default_catalog() {
    let (_mock, context) = lake().await;
    run(&context, "SET datafusion.catalog.default_catalog = 'lake'").await;
    run(&context, "SET datafusion.catalog.default_schema = 'sales'").await;
    let sql = "SELECT id FROM orders JOIN generate_series(1, 2) ON id = value";
    assert_eq!(run(&context, sql).await.0, ["1", "2"]);
}

/// The catalog answers only once another task has run on the runtime's one worker.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn no_worker_waits_for_the_catalog() {
    let (mock, context) = lake().await;
    let (ask, mut asked) = futures::channel::mpsc::unbounded::<mpsc::Sender<()>>();
    tokio::spawn(async move {
        while let Some(answer) = asked.next().await {
            answer.send(()).unwrap();
        }
    });
    mock.state.lock().unwrap().hook = Some(Box::new(move |_| {
        let (answer, answered) = mpsc::channel();
        ask.unbounded_send(answer).unwrap();
        let waited = answered.recv_timeout(Duration::from_secs(25));
        waited.is_err().then_some(500)
    }));
    let queries = tokio::spawn(async move {
        run(&context, "SELECT id FROM lake.sales.orders").await;
        run(&context, COLUMNS).await.0
    });
    assert_eq!(queries.await.unwrap().len(), 2);
}
