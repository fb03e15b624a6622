import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jacoco.agent.rt.RT;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.tools.ExecFileLoader;

/** Asks JaCoCo's agent which lines of the project ran. */
public final class BuilderTracer implements BuilderEvents.Tracer {
    /** From "a/b/Name.java" to the file's path in the repository. */
    private final Map<String, String> paths = new HashMap<>();

    public BuilderTracer() throws IOException {
        for (String line : Files.readAllLines(Paths.get(System.getenv("BUILDER_EXCHANGE"), "traced"))) {
            String[] fields = line.split("\t");
            paths.put(fields[0], fields[1]);
        }
    }

    @Override
    public String reached(Throwable failure) {
        Map<String, Set<Integer>> lines = new TreeMap<>();
        try {
            ExecFileLoader loader = new ExecFileLoader();
            loader.load(new ByteArrayInputStream(RT.getAgent().getExecutionData(true)));
            Analyzer analyzer = new Analyzer(loader.getExecutionDataStore(), type -> add(lines, type));
            for (ExecutionData data : loader.getExecutionDataStore().getContents()) {
                try (InputStream code = ClassLoader.getSystemResourceAsStream(data.getName() + ".class")) {
                    if (code != null && data.hasHits()) {
                        analyzer.analyzeClass(code, data.getName());
                    }
                }
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        // JaCoCo does not count a line that an exception leaves.
        for (int depth = 0; failure != null && depth < 10; depth++, failure = failure.getCause()) {
            for (StackTraceElement frame : failure.getStackTrace()) {
                String folder = frame.getClassName().replaceAll("[^.]*$", "").replace('.', '/');
                add(lines, folder + frame.getFileName(), frame.getLineNumber());
            }
        }
        return lines.entrySet().stream()
                .map(file -> BuilderEvents.quote(file.getKey()) + ":" + file.getValue())
                .collect(Collectors.joining(",", "{", "}"));
    }

    private void add(Map<String, Set<Integer>> lines, IClassCoverage type) {
        String folder = type.getName().replaceAll("[^/]*$", "");
        for (int line = type.getFirstLine(); line <= type.getLastLine(); line++) {
            if (type.getLine(line).getInstructionCounter().getCoveredCount() > 0) {
                add(lines, folder + type.getSourceFileName(), line);
            }
        }
    }

    private void add(Map<String, Set<Integer>> lines, String file, int line) {
        if (line > 0 && paths.containsKey(file)) {
            lines.computeIfAbsent(paths.get(file), path -> new TreeSet<>()).add(line);
        }
    }
}
