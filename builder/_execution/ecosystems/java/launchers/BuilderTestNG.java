import java.util.List;
import java.util.stream.Collectors;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;

/** Runs tests of TestNG. All the invocations of one method are one test. */
public final class BuilderTestNG extends TestListenerAdapter implements IMethodInterceptor {
    private final BuilderEvents events;

    private BuilderTestNG(BuilderEvents events) {
        this.events = events;
    }

    public static void main(String[] arguments) throws Exception {
        BuilderEvents events = new BuilderEvents();
        TestNG testng = new TestNG(false);
        testng.setTestClasses(events.classes().toArray(new Class<?>[0]));
        testng.addListener((ITestNGListener) new BuilderTestNG(events));
        testng.run();
        events.finish();
    }

    @Override
    public List<IMethodInstance> intercept(List<IMethodInstance> tests, ITestContext context) {
        return tests.stream()
                .filter(it -> events.wants(it.getInstance().getClass().getName(), it.getMethod().getMethodName()))
                .collect(Collectors.toList());
    }

    private String name(ITestResult result) {
        return events.name(result.getTestClass().getName(), result.getMethod().getMethodName());
    }

    @Override
    public void onTestStart(ITestResult result) {
        events.started(name(result));
    }

    @Override
    public void onTestSuccess(ITestResult result) {
        events.ended(name(result), null);
    }

    @Override
    public void onTestFailure(ITestResult result) {
        events.ended(name(result), result.getThrowable());
    }

    @Override
    public void onTestSkipped(ITestResult result) {
        events.skipped(name(result));
    }
}
