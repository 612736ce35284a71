import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.*;
import java.net.*;
import java.nio.file.Files;
import java.util.*;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.*;
import org.apache.hadoop.hdfs.MiniDFSNNTopology.*;
import org.apache.hadoop.hdfs.protocol.*;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.io.*;
import org.apache.hadoop.ipc.*;

/**
 * Runs HDFS on loopback in the folder that is its argument, until it is killed. Three data nodes serve two name
 * services: "solo", with one name node, and "pair", with two in high availability. Once it is ready, it writes the
 * file "env", which sets GOSQL_TEST_HDFS to solo's URL and GOSQL_TEST_HDFS_ADMIN to where tests send their orders.
 */
public class HdfsCluster {
  static final int SOLO = 0, FIRST = 1, SECOND = 2;

  static MiniDFSCluster cluster;
  static DistributedFileSystem solo;
  static int active = FIRST;

  public static void main(String[] arguments) throws Exception {
    File folder = new File(arguments[0]).getAbsoluteFile();
    MiniDFSNNTopology topology = new MiniDFSNNTopology().setFederation(true)
        .addNameservice(new NSConf("solo").addNN(new NNConf(null)))
        .addNameservice(new NSConf("pair").addNN(new NNConf("first")).addNN(new NNConf("second")));
    cluster = new MiniDFSCluster.Builder(configuration(folder), new File(folder, "data"))
        .nnTopology(topology).numDataNodes(3).storagesPerDatanode(1).build();
    cluster.transitionToActive(active);
    cluster.waitActive();
    solo = cluster.getFileSystem(SOLO);
    for (int node : List.of(SOLO, active)) {
      cluster.getFileSystem(node).setPermission(new Path("/"), new FsPermission((short) 01777));
    }

    HttpServer admin = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    admin.setExecutor(Executors.newCachedThreadPool());
    admin.createContext("/", HdfsCluster::answer);
    admin.start();
    File env = new File(folder, "env.new");
    Files.writeString(env.toPath(), "export GOSQL_TEST_HDFS=hdfs://%s GOSQL_TEST_HDFS_ADMIN=http://127.0.0.1:%d\n"
        .formatted(address(SOLO), admin.getAddress().getPort()));
    env.renameTo(new File(folder, "env"));
  }

  static Configuration configuration(File folder) {
    Configuration conf = new HdfsConfiguration();
    conf.set("dfs.blocksize", "2m");
    conf.set("dfs.replication", "2");
    conf.set("dfs.permissions.enabled", "true");
    conf.set("dfs.block.access.token.enable", "true");
    conf.set("dfs.datanode.hostname", "localhost");
    conf.set("dfs.heartbeat.interval", "1");
    conf.set("dfs.ha.tail-edits.period", "1");
    conf.set("dfs.namenode.redundancy.considerLoad", "false");
    conf.set("hadoop.security.key.provider.path", "jceks://file" + new File(folder, "keys.jceks"));
    return conf;
  }

  static String address(int nameNode) {
    return "127.0.0.1:" + cluster.getNameNodePort(nameNode);
  }

  /** Serves POST /order?argument. */
  static void answer(HttpExchange exchange) throws IOException {
    int status = 200;
    String text;
    try {
      text = obey(exchange.getRequestURI().getPath().substring(1), exchange.getRequestURI().getQuery());
    } catch (Exception failure) {
      status = 500;
      text = failure.toString();
    }
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().write(text.getBytes("UTF-8"));
    exchange.close();
  }

  static final Deque<MiniDFSCluster.DataNodeProperties> stopped = new ArrayDeque<>();

  /** Paths are solo's. Failover and safe mode are pair's, so that they disturb no other test. */
  static synchronized String obey(String order, String argument) throws Exception {
    switch (order) {
      case "pair": return address(FIRST) + " " + address(SECOND);
      case "standby": return address(FIRST + SECOND - active);
      case "web": return "127.0.0.1:" + cluster.getNameNode(SOLO).getHttpAddress().getPort();
      case "kerberos": return startKerberosServer();
      case "describe": return describe(new Path(argument));
      case "holders": return String.join(" ", solo.getFileBlockLocations(new Path(argument), 0, 1)[0].getNames());
      case "data-nodes":
        return String.join(" ", cluster.getDataNodes().stream().map(n -> "127.0.0.1:" + n.getXferPort()).toList());
      case "fail-over":
        cluster.transitionToStandby(active);
        Thread.sleep(Long.parseLong(argument));
        active = FIRST + SECOND - active;
        cluster.transitionToActive(active);
        break;
      case "safe-mode": cluster.getFileSystem(active).setSafeMode(SafeModeAction.valueOf(argument)); break;
      case "limit-names": solo.setQuota(new Path(argument), 2, HdfsConstants.QUOTA_DONT_SET); break;
      case "limit-space": solo.setQuota(new Path(argument), HdfsConstants.QUOTA_DONT_SET, 5 << 20); break;
      case "erasure-code":
        solo.enableErasureCodingPolicy("XOR-2-1-1024k");
        solo.setErasureCodingPolicy(new Path(argument), "XOR-2-1-1024k");
        solo.setPermission(new Path(argument), new FsPermission((short) 0777));
        break;
      case "encrypt": encrypt(new Path(argument)); break;
      case "append":
        Path path = new Path(argument);
        try (OutputStream out = solo.exists(path) ? solo.append(path) : solo.create(path)) {
          out.write("from Java\n".getBytes());
        }
        break;
      case "corrupt": corrupt(new Path(argument)); break;
      case "stop-data-node": stopped.add(cluster.stopDataNode(argument)); break;
      case "start-data-node":
        cluster.restartDataNode(stopped.remove(), true);
        cluster.waitActive();
        break;
      default: throw new IllegalArgumentException(order);
    }
    return "";
  }

  /** Says what Hadoop's own client finds, which reads a file through and so verifies its checksums. */
  static String describe(Path path) throws IOException {
    FileStatus status = solo.getFileStatus(path);
    String text = status.getOwner() + " " + status.getPermission();
    if (status.isDirectory()) {
      return text;
    }
    try (InputStream in = solo.open(path)) {
      return "%s replicas=%d block=%d closed=%b md5=%s".formatted(
          text, status.getReplication(), status.getBlockSize(), solo.isFileClosed(path), MD5Hash.digest(in));
    }
  }

  static void encrypt(Path zone) throws Exception {
    KeyProvider keys = cluster.getNamesystem(SOLO).getProvider();
    String key = UUID.randomUUID().toString();
    keys.createKey(key, new KeyProvider.Options(cluster.getConfiguration(SOLO)));
    keys.flush();
    solo.getClient().setKeyProvider(keys);
    solo.createEncryptionZone(zone, key);
  }

  /** Changes one byte in one more replica of a file's first block. */
  static void corrupt(Path path) throws Exception {
    ExtendedBlock block = awaitReplicas(path).getBlock();
    for (DataNode node : cluster.getDataNodes()) {
      if (!node.getFSDataset().contains(block)) {
        continue;
      }
      String replica = node.getFSDataset().getBlockLocalPathInfo(block).getBlockPath();
      if (corrupted.add(replica)) {
        try (RandomAccessFile file = new RandomAccessFile(replica, "rw")) {
          int first = file.read();
          file.seek(0);
          file.write(~first);
        }
        return;
      }
    }
    throw new IOException("no sound replica is left");
  }

  static final Set<String> corrupted = new HashSet<>();

  /** Returns a file's first block once the name node knows all its replicas. A file is closed when it knows one. */
  static LocatedBlock awaitReplicas(Path path) throws Exception {
    for (int tries = 0; tries < 1000; tries++) {
      LocatedBlock first = solo.getClient().getLocatedBlocks(path.toString(), 0).get(0);
      if (first.getLocations().length >= solo.getFileStatus(path).getReplication()) {
        return first;
      }
      Thread.sleep(10);
    }
    throw new IOException("the name node has not heard of all replicas");
  }

  /** Starts the server of Hadoop's calls as a name node has it under Kerberos. To turn a client away needs no KDC. */
  static String startKerberosServer() throws IOException {
    Configuration conf = new Configuration();
    conf.set("hadoop.security.authentication", "kerberos");
    Server server = new Server("127.0.0.1", 0, LongWritable.class, 1, conf) {
      @Override
      public Writable call(RPC.RpcKind kind, String protocol, Writable request, long received) {
        return request;
      }
    };
    server.start();
    return "127.0.0.1:" + server.getPort();
  }
}
