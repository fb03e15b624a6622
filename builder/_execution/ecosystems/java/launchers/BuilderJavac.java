import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import javax.tools.ToolProvider;

/** A warm javac. For each line on its input, a socket, it compiles what a file of arguments says. */
public final class BuilderJavac {
    public static void main(String[] arguments) throws IOException {
        OutputStream reply = new FileOutputStream(FileDescriptor.in);
        while (System.in.read() >= 0) {
            int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, "@" + arguments[0]);
            System.err.println("\njavac ended with " + status);
            reply.write('\n');
        }
    }
}
