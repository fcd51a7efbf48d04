package lakescan.spark.plan

import java.util.Locale

import scala.util.Try

import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.internal.SQLConf

/** The settings under `spark.lakescan`. All switches are on by default. */
private[spark] object Switches {
  private val Prefix = "spark.lakescan."
  val Plugin: String = Prefix + "enabled"
  private val JoinWait = Prefix + "joinWaitBytesPerCore"

  def of(provider: Provider): String = s"$Prefix${provider.name}.enabled"

  /** The switches that are off. A misspelt key or value is an error. */
  def off(conf: SQLConf): Set[String] = {
    joinWaitBytes(conf)
    val known = Plugin +: Provider.all.map(of) :+ JoinWait
    conf.getAllConfs.iterator.filter(_._1 != JoinWait).collect {
      case (key, value) if key.startsWith(Prefix) && !isOn(key, value, known) => key
    }.toSet
  }

  /** How large a scan must be to wait for the other side of its join. */
  def joinWaitBytes(conf: SQLConf): Long = {
    val value = conf.getConfString(JoinWait, "32m")
    Try(JavaUtils.byteStringAsBytes(value)).getOrElse {
      throw new IllegalArgumentException(s"$JoinWait must be a size such as 32m, not '$value'")
    }
  }

  private def isOn(key: String, value: String, known: Seq[String]): Boolean =
    value.trim.toLowerCase(Locale.ROOT) match {
      case _ if !known.contains(key) =>
        throw new IllegalArgumentException(s"$key is not one of ${known.mkString(", ")}")
      case "true" => true
      case "false" => false
      case _ => throw new IllegalArgumentException(s"$key must be true or false, not '$value'")
    }
}
