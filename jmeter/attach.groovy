// JMeter runs this as it starts a test. It adds loadlab's elements to the plan in memory, so the file stays as it is, and
// so do the paths that are relative to it.
import groovy.json.JsonOutput
import groovy.transform.CompileStatic
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicBoolean
import java.util.concurrent.atomic.LongAccumulator
import java.util.concurrent.atomic.LongAdder
import org.apache.jmeter.engine.PreCompiler
import org.apache.jmeter.engine.StandardJMeterEngine
import org.apache.jmeter.engine.TurnElementsOn
import org.apache.jmeter.engine.util.NoThreadClone
import org.apache.jmeter.reporters.ResultCollector
import org.apache.jmeter.samplers.SampleEvent
import org.apache.jmeter.samplers.SampleListener
import org.apache.jmeter.save.SaveService
import org.apache.jmeter.testelement.AbstractTestElement
import org.apache.jmeter.testelement.ThreadListener
import org.apache.jmeter.threads.JMeterContextService
import org.apache.jmeter.threads.JMeterVariables
import org.apache.jmeter.threads.PostThreadGroup
import org.apache.jmeter.threads.SetupThreadGroup
import org.apache.jmeter.util.JMeterUtils

/** Hands loadlab the first reply with each status that fails. */
@CompileStatic
class FirstReplies extends AbstractTestElement implements SampleListener, NoThreadClone {
    final Set<String> noted = ConcurrentHashMap.newKeySet()

    void sampleOccurred(SampleEvent event) {
        def result = event.result
        if (result.successful || !result.responseCode?.isInteger() || !result.responseData || !noted.add(result.responseCode)) return
        int status = result.responseCode.toInteger()
        def failure = [label: result.sampleLabel, cause: 'HTTP ' + status, reply: [status: status, body: result.responseDataAsString.take(8000)]]
        new File(JMeterUtils.getProperty('loadlabNotes')) << 'loadlab-failure:' + JsonOutput.toJson(failure).getBytes('UTF-8').encodeBase64() + '\n'
    }

    void sampleStarted(SampleEvent event) {}

    void sampleStopped(SampleEvent event) {}
}

/** Writes down the load that the plan really made, without its set-up and tear-down. It stops one that clearly makes more. */
@CompileStatic
class SentLoad extends AbstractTestElement implements SampleListener, ThreadListener, NoThreadClone {
    static final int MOST_LABELS = 1000
    final long askedMs = JMeterUtils.getPropDefault('loadlabDurationMs', 0L)
    final long askedUsers = JMeterUtils.getPropDefault('loadlabUsers', 0)
    final long latestStartMs = JMeterUtils.getPropDefault('loadlabLatestStartMs', 0L)
    final AtomicBoolean hasStopped = new AtomicBoolean()
    final Map<Object, Map<String, Long>> groups = new IdentityHashMap<>()
    final Map<String, LongAdder> labels = new ConcurrentHashMap<>()
    final LongAccumulator lastStartMs = new LongAccumulator(Math::max, 0L)
    /** JMeter clears a thread's context before it tells of the thread's end. */
    final ThreadLocal<Map<String, Long>> ownGroup = new ThreadLocal<>()
    final ThreadLocal<JMeterVariables> ownVariables = new ThreadLocal<>()
    volatile Long beganMs

    void stopTest() { if (!hasStopped.getAndSet(true)) StandardJMeterEngine.stopEngine() }

    /** Within the asked duration, since a thread outlasts that by its last request. */
    long elapsedMs() {
        if (beganMs == null) beganMs = System.currentTimeMillis()
        Math.min(askedMs, System.currentTimeMillis() - beganMs)
    }

    synchronized void threadStarted() {
        def context = JMeterContextService.context
        if (context.threadGroup instanceof SetupThreadGroup || context.threadGroup instanceof PostThreadGroup) return
        Map<String, Long> group = groups.computeIfAbsent(context.threadGroup) { [users: 0L, userMs: 0L, loops: 0L] }
        ownGroup.set(group)
        ownVariables.set(context.variables)
        group.users += 1
        group.userMs -= elapsedMs()
        if (askedUsers && group.users > askedUsers) stopTest()
    }

    synchronized void threadFinished() {
        Map<String, Long> group = ownGroup.get()
        if (group == null) return
        group.userMs += elapsedMs()
        group.loops += ownVariables.get().iteration
    }

    void sampleOccurred(SampleEvent event) {
        if (ownGroup.get() == null) return
        lastStartMs.accumulate(event.result.startTime)
        if (latestStartMs && event.result.startTime - beganMs > latestStartMs) stopTest()
        if (labels.size() < MOST_LABELS) labels.putIfAbsent(event.result.sampleLabel, new LongAdder())
        labels.get(event.result.sampleLabel)?.increment()
    }

    synchronized void write() {
        def sent = [groups: groups.values(), labelCounts: labels.values()*.sum(), lastStartMs: beganMs ? lastStartMs.get() - beganMs : 0]
        new File(JMeterUtils.getProperty('loadlabSent')).text = JsonOutput.toJson(sent)
    }

    void sampleStarted(SampleEvent event) {}

    void sampleStopped(SampleEvent event) {}
}

try {
    def plan = StandardJMeterEngine.engine.test
    def root = plan.getArray()[0]
    // This script is part of the result file's name, which JMeter would work out again for each sample.
    def collector = plan.list(root).findAll { it instanceof ResultCollector }.last()
    collector.runningVersion = false
    collector.filename = props.get('loadlabResults')
    collector.runningVersion = true

    // A result file tells set-up and tear-down only by the name of the thread group.
    [SetupThreadGroup: 'setUp Thread Group', PostThreadGroup: 'tearDown Thread Group'].each { type, usual ->
        plan.list(root).findAll { it.class.simpleName == type && !it.name.endsWith(usual) }.each { group ->
            group.runningVersion = false
            group.name = group.name + '-' + usual
            group.runningVersion = true
        }
    }

    def elements = SaveService.loadTree(new File(props.get('loadlabElements')))
    [new PreCompiler(), new TurnElementsOn()].each { elements.traverse(it) }
    elements.getArray().each { plan.add(root, it) }
    if (props.get('loadlabSent')) {
        def load = new SentLoad()
        [new FirstReplies(), load].each { plan.add(root, it) }
        Runtime.runtime.addShutdownHook(new Thread({ load.write() }))
    }
} catch (Throwable error) {
    // JMeter would only log an exception, and send the load unchecked.
    System.err.println('loadlab cannot attach to JMeter: ' + error)
    Runtime.runtime.halt(1)
}
''
