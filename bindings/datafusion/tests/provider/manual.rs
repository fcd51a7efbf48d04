//! The Rust of `docs/datafusion.md`, as it stands there.

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::prelude::SessionContext;
use lakescan_datafusion::{LakescanTable, TableOptions};

use crate::mock::Mock;
use crate::support::{location, run};

#[rustfmt::skip]
async fn examples(location: &str) -> Result<SessionContext> {
    let context = SessionContext::new();
    lakescan_datafusion::register_table(&context, "orders", location).await?;
    context.sql("SELECT region, sum(price) FROM orders GROUP BY region").await?.show().await?;

    let options = TableOptions::default().set("at", 0).with_view_types(false);
    context.register_table("first_orders", Arc::new(LakescanTable::open(location, options).await?))?;
    Ok(context)
}

#[tokio::test]
async fn the_examples_register_two_versions() {
    let context = examples(&location("delta")).await.unwrap();
    for (table, last) in [("orders", "899"), ("first_orders", "499")] {
        let sql = format!("SELECT max(id) FROM {table}");
        assert_eq!(run(&context, &sql).await.0, [last]);
    }
}

#[rustfmt::skip]
#[tokio::test]
async fn the_example_of_a_catalog() -> Result<()> {
    let (context, url, options) = (SessionContext::new(), &Mock::start().url, Mock::options());
    lakescan_datafusion::register_catalog(&context, "lake", url, options).await?;
    context.sql("SELECT count(*) FROM lake.sales.orders").await?.show().await?;
    Ok(())
}

#[test]
fn the_page_has_no_other_examples() {
    let page = include_str!("../../../../docs/datafusion.md");
    let blocks: Vec<_> = page.split("```rust\n").skip(1).collect();
    assert_eq!(blocks.len(), 3);
    for block in blocks {
        for line in block.lines().take_while(|line| *line != "```") {
            assert!(include_str!("manual.rs").contains(line), "{line}");
        }
    }
}
