import io.unitycatalog.server.UnityCatalogServer;

/** Runs Unity Catalog on loopback alone; its own main class listens on every interface. */
class UnityServer {
  public static void main(String[] arguments) throws InterruptedException {
    UnityCatalogServer.builder().port(Integer.parseInt(arguments[0])).build().start();
    Thread.currentThread().join();
  }
}
