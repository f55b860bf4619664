// JMeter runs this as it starts a test. It adds loadlab's elements to the plan in memory, so the file stays as it is, and
// so do the paths that are relative to it. On a JMeter server, it also makes the way by which notes get back to loadlab.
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
import org.apache.jmeter.samplers.RemoteSampleListener
import org.apache.jmeter.samplers.SampleEvent
import org.apache.jmeter.samplers.SampleListener
import org.apache.jmeter.samplers.SampleResult
import org.apache.jmeter.save.SaveService
import org.apache.jmeter.services.FileServer
import org.apache.jmeter.testelement.AbstractTestElement
import org.apache.jmeter.testelement.TestStateListener
import org.apache.jmeter.testelement.ThreadListener
import org.apache.jmeter.threads.JMeterContextService
import org.apache.jmeter.threads.JMeterVariables
import org.apache.jmeter.threads.PostThreadGroup
import org.apache.jmeter.threads.SetupThreadGroup
import org.apache.jmeter.util.JMeterUtils

/**
 * Appends a line to a file of the client's, as the label of a sample. It passes by the batches in which a server sends its
 * samples, so loadlab knows a secret before the next request uses it.
 */
@CompileStatic
class ClientFile {
    RemoteSampleListener collector

    void leftShift(String line) {
        def result = new SampleResult()
        result.sampleLabel = line.trim()
        collector.sampleOccurred(new SampleEvent(result, ''))
    }
}

/** Hands loadlab the first reply with each status that fails. */
@CompileStatic
class FirstReplies extends AbstractTestElement implements SampleListener, NoThreadClone {
    final Set<String> noted = ConcurrentHashMap.newKeySet()
    Closure note

    void sampleOccurred(SampleEvent event) {
        def result = event.result
        if (result.successful || !result.responseCode?.isInteger() || !result.responseData || !noted.add(result.responseCode)) return
        int status = result.responseCode.toInteger()
        String cause = 'HTTP ' + status + (status < 400 ? ', marked as failed' : '')
        note.call([label: result.sampleLabel, cause: cause, reply: [status: status, body: result.responseDataAsString.take(8000)]])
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

    synchronized Map counts() {
        [groups: groups.values(), labelCounts: labels.values()*.sum(), lastStartMs: beganMs ? lastStartMs.get() - beganMs : 0]
    }

    void sampleStarted(SampleEvent event) {}

    void sampleStopped(SampleEvent event) {}
}

static void note(file, String kind, content) {
    file << 'loadlab-' + kind + ':' + JsonOutput.toJson(content).getBytes('UTF-8').encodeBase64() + '\n'
}

/** Gives what to call when the test is over. */
Closure addListeners(plan, root, notesFile, sentFile) {
    // Flows take their own notes.
    if (!props.get('journeys')) plan.add(root, new FirstReplies(note: { note(notesFile, 'failure', it) }))
    if (!props.get('loadlabUsers')) return { -> }
    // A result file tells set-up and tear-down only by the name of the thread group.
    [SetupThreadGroup: 'setUp Thread Group', PostThreadGroup: 'tearDown Thread Group'].each { type, usual ->
        plan.list(root).findAll { it.class.simpleName == type && !it.name.endsWith(usual) }.each { group ->
            group.runningVersion = false
            group.name = group.name + '-' + usual
            group.runningVersion = true
        }
    }
    def load = new SentLoad()
    plan.add(root, load)
    return { -> note(sentFile, 'sent', load.counts()) }
}

void attachHere(plan, root) {
    // This script is part of the result file's name, which JMeter would work out again for each sample.
    def collector = plan.list(root).findAll { it instanceof ResultCollector }.last()
    collector.runningVersion = false
    collector.filename = props.get('loadlabResults')
    collector.runningVersion = true

    def elements = SaveService.loadTree(new File(props.get('loadlabElements')))
    [new PreCompiler(), new TurnElementsOn()].each { elements.traverse(it) }
    elements.getArray().each { plan.add(root, it) }
    Runtime.runtime.addShutdownHook(new Thread(addListeners(plan, root, new File(props.get('loadlabNotes')), new File(props.get('loadlabSent')))))
}

/** This script runs in an element of the plan, while JMeter is going through that. Only what lies under it may change now. */
void attachOnServer(plan, root) {
    def under = plan.getTree(root).getTree(plan.list(root).find { it.name == 'Attach loadlab' })
    List collectors = new ArrayList(under.list())
    def (notesFile, sentFile) = collectors.collect { new ClientFile(collector: it.@listener) }
    // The client runs a copy of the plan, whose folder has none of the plan's files.
    FileServer.fileServer.base = [new File(props.get('loadlabPlanFolder')), new File('').absoluteFile].find { it.directory }
    // A server outlives the test.
    def forget = { -> props.keySet().removeIf { it.startsWith('loadlab.') } }
    forget()
    props.put('loadlab.notes', notesFile)
    Closure finish
    // Before the collectors, which close their files as the test ends.
    under.clear()
    under.add([
        testStarted: { host = null -> finish = addListeners(plan, root, notesFile, sentFile) },
        testEnded: { host = null -> finish(); forget() },
    ] as TestStateListener)
    collectors.each { under.add(it) }
}

try {
    def plan = StandardJMeterEngine.engine.test
    if (props.get('loadlabElements')) attachHere(plan, plan.getArray()[0])
    else attachOnServer(plan, plan.getArray()[0])
} catch (Throwable error) {
    // JMeter would only log an exception, and send the load unchecked.
    System.err.println('loadlab cannot attach to JMeter: ' + error)
    Runtime.runtime.halt(1)
}
''
