package org.apache.spark.sql.execution.lakescan

import scala.reflect.ClassTag

import org.apache.spark.TaskContext
import org.apache.spark.rdd.{InputFileBlockHolder, RDD}
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.execution.{RowToColumnConverter, SQLExecution}
import org.apache.spark.sql.execution.datasources.DataSourceStrategy
import org.apache.spark.sql.execution.vectorized.WritableColumnVector
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.{DataType, StructType}

/** What Spark shows only to its own packages. */
object Internals {
  def failIfKilled(): Unit = Option(TaskContext.get()).foreach(_.killTaskIfInterrupted())

  def setInputFile(path: String, start: Long, length: Long): Unit =
    InputFileBlockHolder.set(path, start, length)

  def unsetInputFile(): Unit = InputFileBlockHolder.unset()

  /** Without the closure cleaner, which reads class files each time. */
  def mapPartitions[T, U: ClassTag](rdd: RDD[T])(map: Iterator[T] => Iterator[U]): RDD[U] =
    rdd.mapPartitionsInternal(map)

  /** The analyzed plans of the query that this thread runs, and of the command around it. */
  def runningPlans: Seq[LogicalPlan] =
    Seq(SQLExecution.EXECUTION_ID_KEY, SQLExecution.EXECUTION_ROOT_ID_KEY)
      .flatMap(key => Option(SparkSession.active.sparkContext.getLocalProperty(key)))
      .flatMap(id => Option(SQLExecution.getQueryExecution(id.toLong)))
      .map(_.analyzed)

  def exists(kind: DataType)(wanted: DataType => Boolean): Boolean = kind.existsRecursively(wanted)

  def translateFilter(condition: Expression): Option[Filter] =
    DataSourceStrategy.translateFilter(condition, supportNestedPredicatePushdown = true)

  def rowAppender(schema: StructType, vectors: Seq[WritableColumnVector]): InternalRow => Unit = {
    val converter = new RowToColumnConverter(schema.asNullable)
    val targets = vectors.toArray
    converter.convert(_, targets)
  }
}
