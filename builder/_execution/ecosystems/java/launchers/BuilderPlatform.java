import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests of JUnit 5 and later. All the invocations of one method are one test. */
public final class BuilderPlatform implements TestExecutionListener {
    private final BuilderEvents events;
    private final Set<String> ended = new HashSet<>();
    private TestPlan plan;

    private BuilderPlatform(BuilderEvents events) {
        this.events = events;
    }

    public static void main(String[] arguments) throws Exception {
        BuilderEvents events = new BuilderEvents();
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        events.classes().forEach(type -> request.selectors(DiscoverySelectors.selectClass(type)));
        request.filters((PostDiscoveryFilter) test -> FilterResult.includedIf(
                method(test.getSource()).map(it -> events.wants(it.getClassName(), it.getMethodName())).orElse(true)));
        request.configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        LauncherFactory.create().execute(request.build(), new BuilderPlatform(events));
        events.finish();
    }

    private static Optional<MethodSource> method(Optional<TestSource> source) {
        return source.filter(MethodSource.class::isInstance).map(MethodSource.class::cast);
    }

    /** A dynamic test goes by the name of the method that made it. */
    private Optional<String> name(TestIdentifier test) {
        Optional<String> outer = plan.getParent(test).flatMap(this::name);
        return outer.isPresent()
                ? outer
                : method(test.getSource()).map(it -> events.name(it.getClassName(), it.getMethodName()));
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            name(test).ifPresent(events::started);
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Optional<String> name = name(test);
        Throwable failure = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            name.ifPresent(events::skipped);
        } else if (name.isPresent() && (test.isTest() || failure != null)) {
            ended.add(name.get());
            events.ended(name.get(), failure);
        } else if (failure != null) {
            // A class whose set-up fails takes its tests with it.
            for (TestIdentifier inner : plan.getDescendants(test)) {
                name(inner).filter(ended::add).ifPresent(it -> events.ended(it, failure));
            }
        }
    }
}
