import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.filter.FilterBase;
import org.apache.hadoop.hbase.util.Threads;

/** Makes a table take 10 ms for each cell that a scan without a filter reads, so that its server sends heartbeats. */
public class SlowScans implements RegionCoprocessor, RegionObserver {
  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preScannerOpen(ObserverContext<RegionCoprocessorEnvironment> context, Scan scan) {
    if (scan.hasFilter()) {
      return;
    }
    scan.setFilter(new FilterBase() {
      @Override
      public ReturnCode filterCell(Cell cell) {
        Threads.sleep(10);
        return ReturnCode.INCLUDE;
      }
    });
  }
}
