package lakescan.spark.comet

import lakescan.spark.plan.{ClaimRule, Switches}
import org.apache.spark.sql.{SparkSession, SparkSessionExtensions, SparkSessionExtensionsProvider}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan}
import org.apache.spark.sql.execution.datasources.LogicalRelation
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation

/**
 * The rules that run before and after Comet's hook. Spark finds this in META-INF/services, also
 * where Comet is absent, so they touch its classes only once a plan has a feed.
 */
class CometRules extends SparkSessionExtensionsProvider {
  override def apply(extensions: SparkSessionExtensions): Unit = if (ClaimRule.fitsSpark) {
    // From the hook, Comet would only log that a switch is misspelt.
    extensions.injectCheckRule { session => plan =>
      val readsTable = plan.exists {
        case _: LogicalRelation | _: DataSourceV2Relation => true
        case _ => false
      }
      if (readsTable && CometRules.hasComet(session)) Switches.off(session.sessionState.conf)
    }
    extensions.injectOptimizerRule(new InlineChangeFeed(_))
    extensions.injectPlannerStrategy(_ => Surroundings)
    // Comet is to see no wait, neither in a stage nor in a part of the plan that Spark kept.
    val removeWaits = withFeeds(SmallSideFirst.removeWaits(_))
    extensions.injectQueryStageOptimizerRule(_ => removeWaits)
    extensions.injectQueryStagePrepRule(_ => removeWaits)
    // This must follow Comet's rules, which are not in yet. A session builds columnar rules first.
    lazy val injectLast: Unit = extensions.injectQueryStagePrepRule { _ =>
      withFeeds(plan => SmallSideFirst.addWaits(JoinFilters.acrossStages(plan)))
    }
    extensions.injectColumnar { _ =>
      injectLast
      new ColumnarRule {
        override val postColumnarTransitions: Rule[SparkPlan] = withFeeds(JoinFilters.inStage(_))
      }
    }
  }

  private def withFeeds(change: SparkPlan => SparkPlan): Rule[SparkPlan] = plan =>
    if (plan.exists(_.nodeName == "CometLakescan")) change(plan) else plan
}

private object CometRules {
  def hasComet(session: SparkSession): Boolean = {
    val state = session.sessionState
    state.columnarRules.exists(_.getClass.getName.startsWith("org.apache.comet.")) &&
    state.conf.getConfString("spark.comet.enabled", "true").trim.toBoolean
  }
}
