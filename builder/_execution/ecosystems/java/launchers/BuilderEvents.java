import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the launchers share: which tests are wanted, and the report of how each ended. */
public final class BuilderEvents {
    private static final String EXCHANGE = System.getenv("BUILDER_EXCHANGE");
    private static final int CAUSES = 3;
    private static final int CHARACTERS = 20000;

    /** For each wanted class, its file. */
    final Map<String, String> files = new LinkedHashMap<>();
    private final Set<String> tests = new HashSet<>();
    private final Set<String> methods = new HashSet<>();
    private final Set<String> done = new HashSet<>();
    private final OutputStream events;
    private Tracer tracer;

    public interface Tracer {
        /** The lines that ran since the last call, as a JSON object. */
        String reached(Throwable failure);
    }

    BuilderEvents() throws Exception {
        for (String line : Files.readAllLines(Paths.get(EXCHANGE, "wanted"))) {
            String[] fields = line.split("\t");
            switch (fields[0]) {
                case "class": files.put(fields[1], fields[2]); break;
                case "test": tests.add(fields[1]); break;
                case "method": methods.add(fields[1]); break;
                case "done": done.add(fields[1]); break;
                default: tracer = (Tracer) Class.forName("BuilderTracer").getConstructor().newInstance();
            }
        }
        events = new FileOutputStream(EXCHANGE + "/events.jsonl", true);
    }

    /** Such as "src/test/java/a/OuterTest.java::OuterTest.Inner.method". */
    String name(String type, String method) {
        String file = files.getOrDefault(type.split("\\$")[0], files.values().iterator().next());
        String simple = type.substring(type.lastIndexOf('.') + 1).replace('$', '.');
        return file + "::" + simple + "." + method;
    }

    boolean wants(String type, String method) {
        String name = name(type, method);
        if (done.contains(name)) {
            return false;
        }
        return tests.isEmpty() ? methods.isEmpty() || methods.contains(method) : tests.contains(name);
    }

    List<Class<?>> classes() throws ClassNotFoundException {
        List<Class<?>> classes = new ArrayList<>();
        for (String type : files.keySet()) {
            classes.add(Class.forName(type, false, BuilderEvents.class.getClassLoader()));
        }
        return classes;
    }

    void started(String test) {
        write("started", test, "");
    }

    void skipped(String test) {
        write("skipped", test, "");
    }

    void ended(String test, Throwable failure) {
        if (failure == null) {
            write("passed", test, "");
        } else {
            write("failed", test, ",\"text\":" + quote(describe(failure)) + ",\"line\":\"" + line(test, failure) + '"');
        }
        if (tracer != null) {
            write("reached", test, ",\"reached\":" + tracer.reached(failure));
        }
    }

    /** Threads that a test left running must not keep the process alive. */
    void finish() {
        write("finished", "", "");
        Runtime.getRuntime().halt(0);
    }

    private static String describe(Throwable failure) {
        StringBuilder text = new StringBuilder(failure.toString());
        Throwable cause = failure.getCause();
        for (int depth = 0; cause != null && depth < CAUSES; depth++, cause = cause.getCause()) {
            if (text.indexOf(cause.toString()) < 0) {
                text.append("\nCaused by: ").append(cause);
            }
        }
        return text.substring(0, Math.min(text.length(), CHARACTERS));
    }

    /** The outermost line of the test's own file on the stack. */
    private static int line(String test, Throwable failure) {
        int line = 0;
        for (StackTraceElement frame : failure.getStackTrace()) {
            if (("/" + test).contains("/" + frame.getFileName() + "::")) {
                line = Math.max(0, frame.getLineNumber());
            }
        }
        return line;
    }

    static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        text.codePoints().forEach(point -> {
            if (point < ' ' || point == '"' || point == '\\') {
                json.append(String.format("\\u%04x", point));
            } else {
                json.appendCodePoint(point);
            }
        });
        return json.append('"').toString();
    }

    private synchronized void write(String kind, String test, String more) {
        String line = "{\"kind\":\"" + kind + "\",\"test\":" + quote(test) + more + "}\n";
        try {
            events.write(line.getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
