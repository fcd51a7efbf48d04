package lakescan.spark.comet

import org.apache.spark.sql.{SparkSessionExtensions, SparkSessionExtensionsProvider}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan}

/**
 * The rules that run before and after Comet's hook. Spark finds this in META-INF/services, also
 * where Comet is absent, so they touch its classes only once a plan has a feed.
 */
class CometRules extends SparkSessionExtensionsProvider {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    extensions.injectOptimizerRule(new InlineChangeFeed(_))
    extensions.injectPlannerStrategy(_ => Surroundings)
    extensions.injectColumnar { _ =>
      new ColumnarRule {
        override val postColumnarTransitions: Rule[SparkPlan] = plan =>
          if (plan.exists(_.nodeName == "CometLakescan")) JoinFilters.pushDown(plan) else plan
      }
    }
  }
}
