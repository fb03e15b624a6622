import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs tests of JUnit 3 and 4. All the invocations of one method are one test. */
public final class BuilderJUnit4 extends RunListener {
    private final BuilderEvents events;
    private Throwable failure;
    private boolean isSkipped;

    private BuilderJUnit4(BuilderEvents events) {
        this.events = events;
    }

    public static void main(String[] arguments) throws Exception {
        BuilderEvents events = new BuilderEvents();
        JUnitCore core = new JUnitCore();
        core.addListener(new BuilderJUnit4(events));
        Filter wanted = new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return test.isSuite() || events.wants(test.getClassName(), method(test));
            }

            @Override
            public String describe() {
                return "the wanted tests";
            }
        };
        for (Class<?> type : events.classes()) {
            Runner runner = Request.aClass(type).getRunner();
            try {
                wanted.apply(runner);
            } catch (NoTestsRemainException none) {
                continue;
            }
            core.run(runner);
        }
        events.finish();
    }

    /** Without the parameters, as in "parses[3]". */
    private static String method(Description test) {
        return String.valueOf(test.getMethodName()).split("[\\[( ]", 2)[0];
    }

    private String name(Description test) {
        return events.name(test.getClassName(), method(test));
    }

    @Override
    public void testStarted(Description test) {
        failure = null;
        isSkipped = false;
        events.started(name(test));
    }

    @Override
    public void testFailure(Failure failed) {
        failure = failure == null ? failed.getException() : failure;
        // A class whose set-up fails takes its tests with it.
        for (Description test : failed.getDescription().getChildren()) {
            events.ended(name(test), failed.getException());
        }
    }

    @Override
    public void testAssumptionFailure(Failure failed) {
        isSkipped = true;
    }

    @Override
    public void testFinished(Description test) {
        if (isSkipped || method(test).equals("initializationError")) {
            events.skipped(name(test));
        } else {
            events.ended(name(test), failure);
        }
    }
}
