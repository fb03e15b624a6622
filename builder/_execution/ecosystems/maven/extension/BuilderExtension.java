import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.regex.Pattern;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * Takes the linters out of a build, sends each call of javac to a script that records it, and
 * describes how each module's tests would be run.
 */
public class BuilderExtension extends AbstractMavenLifecycleParticipant {
    private static final String EXCHANGE = System.getenv("BUILDER_EXCHANGE");
    private static final Pattern PLUGINS = Pattern.compile(System.getenv("BUILDER_UNWANTED_PLUGINS"));
    private static final Pattern OPTIONS = Pattern.compile(System.getenv("BUILDER_UNWANTED_OPTIONS"));

    @Override
    public void afterProjectsRead(MavenSession session) {
        for (MavenProject project : session.getProjects()) {
            project.getBuild().getPlugins().removeIf(plugin -> PLUGINS.matcher(plugin.getKey()).find());
            project.getBuild().flushPluginMap();
            Plugin compiler = project.getPlugin("org.apache.maven.plugins:maven-compiler-plugin");
            if (compiler != null) {
                compiler.getExecutions().forEach(BuilderExtension::redirect);
            }
        }
    }

    private static void redirect(PluginExecution execution) {
        Xpp3Dom given = (Xpp3Dom) execution.getConfiguration();
        Xpp3Dom settings = given == null ? new Xpp3Dom("configuration") : new Xpp3Dom(given);
        prune(settings);
        String script = execution.getGoals().contains("compile") ? "/javac-main" : "/javac-test";
        set(settings, "executable", EXCHANGE + script);
        set(settings, "fork", "true");
        set(settings, "compilerId", "javac");
        set(settings, "failOnWarning", "false");
        execution.setConfiguration(settings);
    }

    private static void prune(Xpp3Dom node) {
        for (int index = node.getChildCount() - 1; index >= 0; index--) {
            Xpp3Dom child = node.getChild(index);
            Xpp3Dom artifact = child.getChild("artifactId");
            String value = (artifact == null ? child : artifact).getValue();
            boolean isUnwanted = OPTIONS.matcher("-" + child.getName()).find()
                    || value != null && OPTIONS.matcher(value.trim()).find();
            if (isUnwanted || child.getName().equals("jdkToolchain")) {
                node.removeChild(index);
            } else {
                prune(child);
            }
        }
    }

    private static void set(Xpp3Dom parent, String name, String value) {
        Xpp3Dom child = parent.getChild(name);
        (child == null ? add(parent, name, value) : child).setValue(value);
    }

    private static Xpp3Dom add(Xpp3Dom parent, String name, String value) {
        Xpp3Dom child = new Xpp3Dom(name);
        child.setValue(value);
        parent.addChild(child);
        return child;
    }

    @Override
    public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
        if (session.getResult().hasExceptions()) {
            return;
        }
        try {
            Xpp3Dom modules = new Xpp3Dom("modules");
            for (MavenProject project : session.getProjects()) {
                describe(project, add(modules, "module", null));
            }
            Files.write(Paths.get(EXCHANGE, "modules.xml"), modules.toString().getBytes(StandardCharsets.UTF_8));
        } catch (Exception error) {
            throw new MavenExecutionException("cannot describe the modules", error);
        }
    }

    private static void describe(MavenProject project, Xpp3Dom module) throws Exception {
        add(module, "folder", project.getBasedir().getPath());
        project.getTestClasspathElements().forEach(entry -> add(module, "entry", entry));
        project.getProperties().forEach(
                (name, value) -> add(module, "property", value.toString()).setAttribute("name", name.toString()));
        Plugin surefire = project.getPlugin("org.apache.maven.plugins:maven-surefire-plugin");
        if (surefire != null) {
            PluginExecution usual = surefire.getExecutionsAsMap().get("default-test");
            Object settings = usual == null ? surefire.getConfiguration() : usual.getConfiguration();
            if (settings != null) {
                module.addChild(new Xpp3Dom((Xpp3Dom) settings, "surefire"));
            }
        }
    }
}
