package lakescan.spark.plan

import java.util.Properties

import scala.util.control.NonFatal

import lakescan.spark.scan.{NativeLibrary, ScanMetrics}
import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{Expression, PredicateHelper}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{FilterExec, RowDataSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.lakescan.Internals
import org.apache.spark.sql.sources.Filter

/** The one claim point: puts a verdict above each scan that a provider detects. Idempotent. */
class ClaimRule(session: SparkSession) extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = visit(plan, Nil)

  private def visit(plan: SparkPlan, filters: => Seq[Filter]): SparkPlan = plan match {
    case _: LakescanExec => plan
    case FilterExec(condition, _) => plan.mapChildren(visit(_, ClaimRule.filtersOf(condition)))
    case _ if plan.children.nonEmpty => plan.mapChildren(visit(_, Nil))
    case _ => decide(plan, filters)
  }

  /** A leaf under its verdict, or as it is. The plan applies `filters` next. */
  def decide(leaf: SparkPlan, filters: => Seq[Filter]): SparkPlan =
    Provider.all.find(_.detects(leaf)).fold(leaf)(decide(_, leaf, filters))

  private def decide(provider: Provider, scan: SparkPlan, filters: Seq[Filter]): SparkPlan = {
    val off = Switches.off(session.sessionState.conf)
    val inner = scan match {
      case relation: RowDataSourceScanExec => LakescanExec.verdictsBehind(relation.rdd)
      case _ => Nil
    }
    def declined(reason: String) = LakescanExec.above(scan, Declined(provider.name, reason))

    if (off(Switches.Plugin)) scan
    else if (inner.nonEmpty) inner.foldLeft(scan)(LakescanExec.above)
    else if (off(Switches.of(provider))) declined(s"${Switches.of(provider)} is false")
    else {
      try claim(provider, scan, filters)
      catch {
        case Decline(reason) => declined(reason)
        case failure @ (NonFatal(_) | _: LinkageError) =>
          declined(s"the connector is not as expected: $failure")
      }
    }
  }

  private def claim(provider: Provider, scan: SparkPlan, filters: Seq[Filter]): SparkPlan = {
    Decline.when(
      !ClaimRule.fitsSpark,
      s"this jar is for Spark ${ClaimRule.builtFor}, not $SPARK_VERSION")
    NativeLibrary.failure.foreach(cause => throw Decline(s"the library does not load: $cause"))
    Decline.when(scan.logicalLink.exists(_.isStreaming), "streaming")
    val metrics = new ScanMetrics(session.sparkContext)
    val claimed = provider.claim(scan, filters, metrics)
    claimed.copyTagsFrom(scan)
    LakescanExec.above(claimed, Claimed(provider.name, metrics))
  }
}

object ClaimRule extends PredicateHelper {

  /** Dropping rows early would change what an expression such as rand() gives the others. */
  def filtersOf(condition: Expression): Seq[Filter] =
    splitConjunctivePredicates(condition).takeWhile(_.deterministic)
      .flatMap(Internals.translateFilter)

  def fitsSpark: Boolean = SPARK_VERSION.startsWith(builtFor + ".")

  private lazy val builtFor: String = {
    val properties = new Properties
    val text = getClass.getResourceAsStream("/lakescan/build.properties")
    try properties.load(text)
    finally text.close()
    properties.getProperty("spark")
  }
}
