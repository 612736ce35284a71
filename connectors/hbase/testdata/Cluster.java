import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.LocalHBaseCluster;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.zookeeper.MiniZooKeeperCluster;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.log4j.BasicConfigurator;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;

/**
 * Runs what HBase's standalone mode does, on free ports of loopback: ZooKeeper, a master and two region servers. When
 * all is ready, the file "addresses" in the given folder names ZooKeeper and the {@link Peer}.
 */
public class Cluster {
  private static final String LOOPBACK = "127.0.0.1";

  public static void main(String[] args) {
    BasicConfigurator.configure();
    Logger.getRootLogger().setLevel(Level.WARN);
    try {
      start(Path.of(args[0]));
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static void start(Path folder) throws Exception {
    DefaultMetricsSystem.setMiniClusterMode(true); // Otherwise two servers in a process clash over their metrics.
    Configuration conf = configuration(folder);
    int zooKeeperPort = new MiniZooKeeperCluster(conf).startup(new File(folder.toFile(), "zookeeper"));
    conf.setInt("hbase.zookeeper.property.clientPort", zooKeeperPort);

    // Scanners expire soon, so that a test can outwait one. The master's own client keeps the usual patience.
    Configuration regionServer = new Configuration(conf);
    regionServer.setInt("hbase.client.scanner.timeout.period", 2000);
    LocalHBaseCluster cluster = new LocalHBaseCluster(conf, 1, 0);
    cluster.addRegionServer(regionServer, 0);
    cluster.addRegionServer(regionServer, 1);
    cluster.startup();

    int peerPort = new Peer(ConnectionFactory.createConnection(conf)).serve(LOOPBACK);
    String addresses = LOOPBACK + ":" + zooKeeperPort + " http://" + LOOPBACK + ":" + peerPort + "\n";
    Files.move(Files.writeString(folder.resolve("addresses.new"), addresses), folder.resolve("addresses"));
  }

  private static Configuration configuration(Path folder) {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.tmp.dir", folder.toString());
    conf.set("hbase.rootdir", folder.resolve("root").toUri().toString());
    conf.setBoolean("hbase.unsafe.stream.capability.enforce", false);
    conf.set("hbase.wal.provider", "filesystem");

    conf.set("hbase.zookeeper.quorum", LOOPBACK);
    conf.set("hbase.master.hostname", LOOPBACK);
    conf.set("hbase.unsafe.regionserver.hostname", LOOPBACK);
    for (String server : new String[] {"master", "regionserver"}) {
      conf.set("hbase." + server + ".ipc.address", LOOPBACK);
      conf.setInt("hbase." + server + ".port", 0);
      conf.setInt("hbase." + server + ".info.port", -1);
    }

    // These make the cluster quick to start, to move a region, and to notice that a scanner's time is up.
    conf.setInt("hbase.master.wait.on.regionservers.mintostart", 2);
    conf.setInt("hbase.master.wait.on.regionservers.maxtostart", 2);
    conf.setInt("hbase.regionserver.msginterval", 200);
    conf.setInt("hbase.server.thread.wakefrequency", 200);
    conf.setInt("hbase.procedure.remote.dispatcher.delay.msec", 10);
    conf.setInt("hbase.client.pause", 20);
    conf.setInt("hbase.cells.scanned.per.heartbeat.check", 1);
    // A test may give a table a tiny memstore, to make its regions busy.
    conf.setBoolean("hbase.table.sanity.checks", false);
    return conf;
  }
}
