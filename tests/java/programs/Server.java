import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.catalina.startup.Tomcat;

/**
 * Tomcat as it comes, on loopback, with one small page. Arguments: a port or 0, and a folder. With
 * -Dvirtual=true each request gets a virtual thread.
 */
public final class Server {
    public static final class Page extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
            response.setContentType("text/html");
            var page = response.getWriter();
            for (int row = 0; row < 20; row++)
                page.println("<p>Item " + row + " of " + request.getRequestURI() + "</p>");
        }
    }

    public static void main(String[] arguments) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(arguments[1]);
        tomcat.setPort(Integer.parseInt(arguments[0]));
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("useVirtualThreads", System.getProperty("virtual", "false"));
        var context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "page", new Page()).addMapping("/*");
        tomcat.start();
        System.out.println("port " + tomcat.getConnector().getLocalPort());
        System.in.read();
        tomcat.stop();
        tomcat.destroy();
    }
}
