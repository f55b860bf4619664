// Starts the interpreter of a scenario's journeys. loadlab puts this script, after those of flows/, into a plan's set-up.
// JMeter evaluates a dollar sign before a brace in a plan, so these files have none, and values reach them only as data.
import groovy.json.JsonSlurperClassic
import org.apache.jmeter.services.FileServer

SampleResult.setIgnore()
// loadlab hands both over as properties. An export has them beside the plan.
def read = { String property, String file ->
    new JsonSlurperClassic().parseText(props.get(property) ?: new File(FileServer.fileServer.baseDir, file).getText('UTF-8'))
}
try {
    def described = read('journeys', 'journeys.json')
    def data = read('journeyData', 'data.json')
    def environment = described.variables.collectEntries { name ->
        String value = data.environment[name] ?: System.getenv(name)
        if (!value) throw new IllegalStateException('Set the environment variable ' + name + '.')
        [name, value]
    }
    // On a JMeter server, attach.groovy has made a way back to loadlab.
    def notes = props.get('loadlabNotes') ? new File(props.get('loadlabNotes')) : props.get('loadlab.notes')
    boolean isTrial = props.get('trial')
    props.put('loadlab.journeys', new Journeys(
        described: described,
        rows: data.rows,
        values: new Values(environment: environment, files: data.files*.decodeBase64()),
        isTrial: isTrial,
        notes: notes == null ? null : new Notes(output: notes, described: described, environment: environment, isTrial: isTrial)))
} catch (Exception error) {
    System.err.println(error.message)
    org.apache.jmeter.engine.StandardJMeterEngine.stopEngineNow()
}
