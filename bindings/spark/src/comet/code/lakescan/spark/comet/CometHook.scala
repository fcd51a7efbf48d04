package lakescan.spark.comet

import lakescan.spark.plan.{Claimed, ClaimRule, Declined, LakescanExec}
import lakescan.spark.scan.Variants
import org.apache.comet.COMET_VERSION
import org.apache.comet.CometSparkSessionExtensions.{withFallbackReason, withInfo}
import org.apache.comet.rules.{CometScanContrib, CometScanRule}
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.AttributeSet
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}
import org.apache.spark.sql.execution.datasources.HadoopFsRelation
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec
import org.apache.spark.sql.execution.lakescan.Internals

/**
 * Comet finds this in META-INF/services and offers it each scan, often more than once. The scan
 * has a verdict already if the session also names the Extension.
 */
class CometHook extends CometScanContrib {
  override def tryTransformV1(
      plan: SparkPlan,
      session: SparkSession,
      scan: FileSourceScanExec,
      relation: HadoopFsRelation): Option[SparkPlan] =
    take(scan, Surroundings.of(scan, plan), UnreadMetadata(plan, scan))

  override def tryTransformV2(scan: BatchScanExec): Option[SparkPlan] =
    take(scan, Surroundings.of(scan), AttributeSet.empty)

  private def take(scan: SparkPlan, around: => Surroundings, unread: => AttributeSet) =
    LakescanExec.verdictOn(scan) match {
      case Some(verdict: Claimed) => Some(feed(verdict, scan, around, unread).getOrElse(scan))
      case Some(verdict: Declined) => leave(verdict, scan, around)
      case None =>
        new ClaimRule(scan.session).decide(scan, around.filters) match {
          case node @ LakescanExec(verdict: Claimed, claimed) =>
            Some(feed(verdict, claimed, around, unread).getOrElse(node))
          // Comet goes on to offer the node's child.
          case node: LakescanExec => Some(node)
          case _ => None
        }
    }

  /** Without a feed the scan is still ours, and Spark's operators take its batches. */
  private def feed(
      verdict: Claimed,
      scan: SparkPlan,
      around: Surroundings,
      unread: AttributeSet): Option[SparkPlan] = {
    val read = scan.output.filterNot(unread.contains)
    val variant = read.find(column => Internals.exists(column.dataType)(Variants.isVariant))
    val obstacle =
      if (!CometHook.Releases.exists(COMET_VERSION.startsWith)) Some(s"Comet $COMET_VERSION")
      // Native operators join the batches of different files.
      else if (around.readsInputFile) Some("input_file_name() and its like")
      else variant.map(column => s"the variant in ${column.name}")
    obstacle.foreach(what => withFallbackReason(scan, s"Lakescan $verdict for Spark, due to $what"))
    Option.when(obstacle.isEmpty) {
      val source = CometLakescanExec(verdict, scan, read)
      val plan = UnreadMetadata.restore(scan.output, FeedMarker(source))
      // Without a link of its own, a feed under an exchange would inherit the join's.
      for (link <- scan.logicalLink; node <- Seq(source, plan)) node.setLogicalLink(link)
      plan
    }
  }

  /** Comet may read the scan itself, and then shows none of the scan's own tags. */
  private def leave(verdict: Declined, scan: SparkPlan, around: Surroundings): Option[SparkPlan] = {
    val reason = s"Lakescan $verdict"
    if (around.readsInputFile) Some(withFallbackReason(scan, reason))
    else if (CometHook.isLeaving.value) None
    else {
      val comets = CometHook.isLeaving.withValue(true)(CometScanRule(scan.session)(scan))
      Some(if (comets eq scan) withFallbackReason(scan, reason) else withInfo(comets, reason))
    }
  }
}

private object CometHook {

  /** The feed uses more of Comet than the hook, and with another release could fail mid-query. */
  private val Releases = Seq("1.1.", "1.2.")
  private val isLeaving = new scala.util.DynamicVariable(false)
}
