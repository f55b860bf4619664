// Has JMeter check a server's certificate and name, which it never does by itself. It runs as a test starts.
// It trusts what Java trusts, and the authorities in the file that SSL_CERT_FILE names.
// The plan sets `checksServer`, and `clientPem`: a client certificate with its PKCS #8 key, or null.
import groovy.transform.CompileStatic
import java.security.*
import java.security.cert.*
import java.security.spec.PKCS8EncodedKeySpec
import java.util.concurrent.atomic.AtomicBoolean
import javax.net.ssl.*
import org.apache.http.conn.ssl.DefaultHostnameVerifier
import org.apache.jmeter.engine.StandardJMeterEngine
import org.apache.jmeter.testelement.TestStateListener
import org.apache.jmeter.util.JsseSSLManager
import org.apache.jmeter.util.SSLManager

@CompileStatic
class ServerCheck extends X509ExtendedTrustManager {
    final X509TrustManager chains = trusting(authorities())
    final AtomicBoolean hasTold = new AtomicBoolean()

    static X509TrustManager trusting(KeyStore store) {
        def factory = TrustManagerFactory.getInstance(TrustManagerFactory.defaultAlgorithm)
        factory.init(store)
        (X509TrustManager) factory.trustManagers[0]
    }

    static KeyStore authorities() {
        List<Object> all = []
        all.addAll(trusting(null).acceptedIssuers)
        def file = new File(System.getenv('SSL_CERT_FILE') ?: '')
        if (file.file) all.addAll(CertificateFactory.getInstance('X.509').generateCertificates(new ByteArrayInputStream(file.bytes)))
        def store = KeyStore.getInstance('JKS')
        store.load(null, null)
        for (int index = 0; index < all.size(); index++) store.setCertificateEntry(index.toString(), (X509Certificate) all[index])
        store
    }

    void check(X509Certificate[] chain, String type, String host) {
        try {
            chains.checkServerTrusted(chain, type)
            new DefaultHostnameVerifier().verify(host.replace('[', '').replace(']', ''), chain[0])
        } catch (Exception error) {
            // loadlab looks for these words.
            def refusal = new CertificateException("The server's certificate is not trusted: " + error.message.replaceFirst(/.*Exception: /, ''))
            if (!hasTold.getAndSet(true)) System.err.println(refusal.message)
            throw refusal
        }
    }

    void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) { check(chain, type, ((SSLSocket) socket).handshakeSession.peerHost) }

    void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) { check(chain, type, engine.peerHost) }

    void checkServerTrusted(X509Certificate[] chain, String type) { check(chain, type, '') }

    void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) { checkClientTrusted(chain, type) }

    void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) { checkClientTrusted(chain, type) }

    void checkClientTrusted(X509Certificate[] chain, String type) { chains.checkClientTrusted(chain, type) }

    X509Certificate[] getAcceptedIssuers() { chains.acceptedIssuers }
}

/** Java's own context. What is given here replaces JMeter's client certificates, and its trust in everyone. */
@CompileStatic
class CheckingContext extends SSLContextSpi {
    SSLContext context
    KeyManager[] keys
    TrustManager[] trust

    void engineInit(KeyManager[] ownKeys, TrustManager[] ownTrust, SecureRandom random) { context.init(keys ?: ownKeys, trust ?: ownTrust, random) }

    SSLSocketFactory engineGetSocketFactory() { context.socketFactory }

    SSLServerSocketFactory engineGetServerSocketFactory() { context.serverSocketFactory }

    SSLEngine engineCreateSSLEngine() { context.createSSLEngine() }

    SSLEngine engineCreateSSLEngine(String host, int port) { context.createSSLEngine(host, port) }

    SSLSessionContext engineGetServerSessionContext() { context.serverSessionContext }

    SSLSessionContext engineGetClientSessionContext() { context.clientSessionContext }
}

@CompileStatic
class CheckingContexts extends Provider.Service {
    final KeyManager[] keys
    final TrustManager[] trust

    CheckingContexts(Provider provider, String protocol, KeyManager[] keys, TrustManager[] trust) {
        super(provider, 'SSLContext', protocol, CheckingContext.name, null, null)
        this.keys = keys
        this.trust = trust
    }

    Object newInstance(Object ignored) { new CheckingContext(context: SSLContext.getInstance(algorithm), keys: keys, trust: trust) }
}

@CompileStatic
class CheckingProvider extends Provider {
    final KeyManager[] clientKeys
    final TrustManager[] trust

    CheckingProvider(boolean checksServer, String clientPem) {
        super('loadlab', '1', 'TLS that checks the server')
        clientKeys = clientPem ? readKeys(clientPem) : null
        trust = checksServer ? [new ServerCheck()] as TrustManager[] : null
    }

    static KeyManager[] readKeys(String pem) {
        String[] parts = pem.split('-----(BEGIN|END) PRIVATE KEY-----')
        def chain = CertificateFactory.getInstance('X.509').generateCertificates(new ByteArrayInputStream(parts[0].bytes)) as X509Certificate[]
        def key = KeyFactory.getInstance(chain[0].publicKey.algorithm).generatePrivate(new PKCS8EncodedKeySpec(parts[1].decodeBase64()))
        def store = KeyStore.getInstance('JKS')
        store.load(null, null)
        store.setKeyEntry('client', key, new char[0], chain)
        def factory = KeyManagerFactory.getInstance('SunX509')
        factory.init(store, new char[0])
        factory.keyManagers
    }

    Provider.Service getService(String type, String protocol) { new CheckingContexts(this, protocol, clientKeys, trust) }
}

try {
    JsseSSLManager manager = SSLManager.getInstance()
    manager.@pro = new CheckingProvider(checksServer, clientPem)
    if (manager.@defaultContext) manager.@defaultContext = manager.createContext()
    // A JMeter server outlives the test.
    StandardJMeterEngine.register([testStarted: { host = null -> }, testEnded: { host = null -> SSLManager.reset() }] as TestStateListener)
} catch (Throwable error) {
    // JMeter would only log an exception, and send the load unchecked.
    System.err.println('JMeter cannot check certificates: ' + error)
    Runtime.runtime.halt(1)
}
''
