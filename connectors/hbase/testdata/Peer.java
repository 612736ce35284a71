import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.sql.Date;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Lends HBase's own client to the Go tests. A request is POST /COMMAND/TABLE, and its body has lines of words with tabs
 * between. A value is written as TYPE=TEXT, and is encoded by {@link Bytes}.
 */
public class Peer {
  private final Connection connection;
  private final Admin admin;

  Peer(Connection connection) throws IOException {
    this.connection = connection;
    this.admin = connection.getAdmin();
  }

  /** Starts to listen, and returns the port. */
  int serve(String host) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress(host, 0), 0);
    server.createContext("/", this::answer);
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
    return server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/");
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    List<String[]> lines = body.lines().map(line -> line.split("\t")).toList();
    StringBuilder out = new StringBuilder();
    int status = 200;
    try {
      run(path[1], TableName.valueOf(path[2]), lines, out);
    } catch (Exception failure) {
      status = 500;
      out.append(failure);
    }
    exchange.sendResponseHeaders(status, 0);
    exchange.getResponseBody().write(out.toString().getBytes(UTF_8));
    exchange.close();
  }

  private void run(String command, TableName name, List<String[]> lines, StringBuilder out) throws Exception {
    switch (command) {
      case "create" -> create(name, lines);
      case "put" -> put(name, lines);
      case "dump" -> dump(name, lines.get(0), out);
      case "split" -> split(name, encode(lines.get(0)[0]));
      case "merge" -> merge(name);
      case "move" -> move(name);
      case "flush" -> admin.flush(name);
      case "disable" -> admin.disableTable(name);
      default -> throw new IllegalArgumentException(command);
    }
  }

  /** Each line is "family NAME", "split VALUE", "coprocessor CLASS", or a setting of the table and its value. */
  private void create(TableName name, List<String[]> lines) throws IOException {
    if (!name.getNamespaceAsString().equals("default")) {
      admin.createNamespace(NamespaceDescriptor.create(name.getNamespaceAsString()).build());
    }
    TableDescriptorBuilder table = TableDescriptorBuilder.newBuilder(name);
    List<byte[]> splits = new ArrayList<>();
    for (String[] line : lines) {
      switch (line[0]) {
        case "family" -> table.setColumnFamily(
            ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(line[1])).setMaxVersions(3).build());
        case "split" -> splits.add(encode(line[1]));
        case "coprocessor" -> table.setCoprocessor(line[1]);
        default -> table.setValue(line[0], line[1]);
      }
    }
    admin.createTable(table.build(), splits.toArray(new byte[0][]));
  }

  /** Each line is a key, and then pairs of FAMILY:QUALIFIER and a value. */
  private void put(TableName name, List<String[]> lines) throws IOException {
    List<Put> puts = new ArrayList<>();
    for (String[] line : lines) {
      Put put = new Put(encode(line[0]));
      for (int i = 1; i < line.length; i += 2) {
        String[] column = line[i].split(":", 2);
        put.addColumn(Bytes.toBytes(column[0]), Bytes.toBytes(column[1]), encode(line[i + 1]));
      }
      puts.add(put);
    }
    try (Table table = connection.getTable(name)) {
      table.put(puts);
    }
  }

  /** Prints all rows as put takes them. It is given the key's type, and then pairs of a column and its type. */
  private void dump(TableName name, String[] types, StringBuilder out) throws IOException {
    List<String> words = Arrays.asList(types);
    try (Table table = connection.getTable(name); ResultScanner rows = table.getScanner(new Scan())) {
      for (Result row : rows) {
        out.append(decode(types[0], row.getRow()));
        for (Cell cell : row.rawCells()) {
          String column = Bytes.toString(CellUtil.cloneFamily(cell)) + ":" + Bytes.toString(CellUtil.cloneQualifier(cell));
          String type = words.contains(column) ? types[words.indexOf(column) + 1] : "binary";
          out.append('\t').append(column).append('\t').append(decode(type, CellUtil.cloneValue(cell)));
        }
        out.append('\n');
      }
    }
  }

  private void split(TableName name, byte[] key) throws Exception {
    HRegionLocation location = connection.getRegionLocator(name).getRegionLocation(key, true);
    admin.splitRegionAsync(location.getRegion().getRegionName(), key).get();
  }

  private void merge(TableName name) throws Exception {
    byte[][] regions = admin.getRegions(name).stream().map(region -> region.getRegionName()).toArray(byte[][]::new);
    admin.mergeRegionsAsync(regions, false).get();
  }

  /** Moves each region to the other server. */
  private void move(TableName name) throws IOException {
    for (HRegionLocation location : connection.getRegionLocator(name).getAllRegionLocations()) {
      for (ServerName server : admin.getRegionServers()) {
        if (!server.equals(location.getServerName())) {
          admin.move(location.getRegion().getEncodedNameAsBytes(), server);
        }
      }
    }
  }

  private static byte[] encode(String value) {
    String[] parts = value.split("=", 2);
    String text = parts[1];
    return switch (parts[0]) {
      case "boolean" -> Bytes.toBytes(Boolean.parseBoolean(text));
      case "byte" -> new byte[] {Byte.parseByte(text)};
      case "short" -> Bytes.toBytes(Short.parseShort(text));
      case "int" -> Bytes.toBytes(Integer.parseInt(text));
      case "long" -> Bytes.toBytes(Long.parseLong(text));
      case "float" -> Bytes.toBytes(Float.parseFloat(text));
      case "double" -> Bytes.toBytes(Double.parseDouble(text));
      case "decimal" -> Bytes.toBytes(new BigDecimal(text));
      case "date" -> Bytes.toBytes(Date.valueOf(text).getTime());
      case "timestamp" -> Bytes.toBytes(Timestamp.valueOf(text).getTime());
      case "string" -> Bytes.toBytes(text);
      case "binary" -> Bytes.fromHex(text);
      default -> throw new IllegalArgumentException(value);
    };
  }

  /** Returns what encode takes to give exactly these bytes, or fails if there is no such text. */
  private static String decode(String type, byte[] bytes) {
    String value = type + "=" + switch (type) {
      case "boolean" -> Bytes.toBoolean(bytes);
      case "byte" -> bytes[0];
      case "short" -> Bytes.toShort(bytes);
      case "int" -> Bytes.toInt(bytes);
      case "long" -> Bytes.toLong(bytes);
      case "float" -> Bytes.toFloat(bytes);
      case "double" -> Bytes.toDouble(bytes);
      case "decimal" -> Bytes.toBigDecimal(bytes);
      case "date" -> new Date(Bytes.toLong(bytes));
      case "timestamp" -> new Timestamp(Bytes.toLong(bytes));
      case "string" -> Bytes.toString(bytes);
      case "binary" -> Bytes.toHex(bytes);
      default -> throw new IllegalArgumentException(type);
    };
    if (!Arrays.equals(encode(value), bytes)) {
      throw new IllegalArgumentException(Bytes.toHex(bytes) + " is not how Java writes " + value);
    }
    return value;
  }
}
