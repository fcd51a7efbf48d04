package lakescan.spark.comet

import lakescan.spark.plan.PassThrough
import org.apache.comet.rules.CometContribScanMarker
import org.apache.comet.serde.CometOperatorSerde
import org.apache.comet.serde.OperatorOuterClass.Operator
import org.apache.comet.serde.operator.CometSink
import org.apache.spark.sql.comet.{CometNativeExec, CometScanWrapper}
import org.apache.spark.sql.execution.SparkPlan

/**
 * Has Comet start a native plan at `child`, and then leaves the tree. As a child the feed meets
 * Comet's own rewriting of dynamic partition pruning.
 */
private final case class FeedMarker(child: SparkPlan)
    extends PassThrough
    with CometContribScanMarker {
  override def scanHandler: CometOperatorSerde[FeedMarker] = FeedSink

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}

private object FeedSink extends CometSink[FeedMarker] {
  override def createExec(nativeOp: Operator, marker: FeedMarker): CometNativeExec =
    CometScanWrapper(nativeOp, marker.child)
}
