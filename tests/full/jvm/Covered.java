import java.io.File;
import java.util.Collections;
import java.util.zip.ZipFile;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.ICoverageVisitor;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints each method that ran, from a JaCoCo record and the jars that it covers. */
public class Covered {
  public static void main(String[] args) throws Exception {
    ExecFileLoader loader = new ExecFileLoader();
    loader.load(new File(args[0]));
    ICoverageVisitor print = type -> {
      for (var method : type.getMethods())
        if (method.getInstructionCounter().getCoveredCount() > 0)
          System.out.println(type.getName() + "." + method.getName() + ":" + method.getDesc());
    };
    for (int index = 1; index < args.length; index++)
      try (var jar = new ZipFile(args[index])) {
        for (var entry : Collections.list(jar.entries())) {
          String name = entry.getName().replaceFirst("^META-INF/versions/\\d+/", "").replaceFirst("\\.class$", "");
          if (loader.getExecutionDataStore().contains(name))
            new Analyzer(loader.getExecutionDataStore(), print).analyzeClass(jar.getInputStream(entry), name);
        }
      }
  }
}
