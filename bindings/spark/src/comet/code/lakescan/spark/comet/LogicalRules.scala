package lakescan.spark.comet

import org.apache.spark.sql.{SparkSessionExtensions, SparkSessionExtensionsProvider}

/**
 * What the hook needs done before Comet sees a plan. Spark finds this in META-INF/services, also
 * where Comet is absent, so these rules must not touch its classes.
 */
class LogicalRules extends SparkSessionExtensionsProvider {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    extensions.injectOptimizerRule(new InlineChangeFeed(_))
    extensions.injectPlannerStrategy(_ => Surroundings)
  }
}
