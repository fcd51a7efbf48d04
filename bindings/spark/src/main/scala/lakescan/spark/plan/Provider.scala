package lakescan.spark.plan

import java.util.ServiceLoader

import scala.collection.JavaConverters._
import scala.util.control.{NonFatal, NoStackTrace}

import lakescan.spark.scan.ScanMetrics
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.sources.Filter

/**
 * One table format, listed in META-INF/services. Its connector may be absent, so only `claim` may
 * touch the connector's classes.
 */
trait Provider {

  /** As in `spark.lakescan.NAME.enabled`. */
  def name: String

  /** Whether this leaf reads a table of the format. */
  def detects(scan: SparkPlan): Boolean

  /**
   * The same scan with our reader in it, or throws Decline. The reader may drop rows that fail
   * `filters`, which the plan applies next.
   */
  def claim(scan: SparkPlan, filters: Seq[Filter], metrics: ScanMetrics): SparkPlan
}

object Provider {
  lazy val all: Seq[Provider] =
    ServiceLoader.load(classOf[Provider], getClass.getClassLoader).asScala.toList
}

/** Leaves a scan to Spark, or on an executor, a file. EXPLAIN or the log shows the reason. */
final case class Decline(reason: String) extends Exception(reason) with NoStackTrace

object Decline {
  def when(condition: Boolean, reason: => String): Unit = if (condition) throw Decline(reason)

  def onFailure[T](reason: String)(attempt: => T): T =
    try attempt
    catch { case NonFatal(failure) => throw Decline(s"$reason: $failure") }
}
