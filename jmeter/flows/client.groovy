import groovy.transform.CompileStatic
import org.apache.http.client.config.RequestConfig
import org.apache.http.client.methods.HttpRequestBase
import org.apache.http.protocol.HttpContext
import org.apache.jmeter.protocol.http.sampler.HTTPHC4Impl
import org.apache.jmeter.protocol.http.sampler.HTTPSampleResult
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerBase
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerProxy

/** JMeter's own client, without the changes that it makes to a request and has no setting for. */
class ExactClient extends HTTPHC4Impl {
    ExactClient(HTTPSamplerBase sampler) { super(sampler) }

    static void useIn(sampler) {
        if (sampler instanceof HTTPSamplerProxy && sampler.@impl == null) sampler.@impl = new ExactClient(sampler)
    }

    /** It would join the slashes of "//", and give a Host header the port of the URL. */
    @CompileStatic
    protected void setupRequest(URL url, HttpRequestBase request, HTTPSampleResult result) {
        super.setupRequest(url, request, result)
        request.config = RequestConfig.copy(request.config).setNormalizeUri(false).build()
        def host = testElement.headerManager?.getFirstHeaderNamed('Host')
        if (host) request.setHeader('Host', host.value)
    }

    /** It would send no body as an empty form, with a form's Content-Type. */
    @CompileStatic
    protected void handleMethod(String method, HTTPSampleResult result, HttpRequestBase request, HttpContext context) {
        if (testElement.postBodyRaw) super.handleMethod(method, result, request, context)
    }
}
