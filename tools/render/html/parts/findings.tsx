import { culpritInWords, exceptionInWords, placeInWords } from '../../../model/culprit-words.js';
import type { Report, Variant } from '../../../model/report.js';
import type { Diagnosis } from '../../../model/run.js';
import type { Culprit } from '../../../model/stacks.js';
import { number, percent } from '../../../text/words.js';
import { styleVariant } from '../../common/looks.js';
import { explainedRuns, groupedBy, type Blame, type Fact } from '../../common/runs.js';
import type { Summary } from '../../common/summary.js';
import type { WarningGroup } from '../../common/warnings.js';
import { Swatch } from './swatch.js';

function Threads({ needed, available }: { needed: number; available: number }) {
  const pixelsAThread = 160 / Math.max(needed, available);
  const bar = (title: string, threads: number) => (
    <div>
      <dt>{title}</dt>
      <dd>
        <svg height="8" width={Math.max(2, Math.round(threads * pixelsAThread))} aria-hidden="true" />
        {number(Math.round(threads))}
      </dd>
    </div>
  );
  return (
    <dl class="threads">
      {bar('Threads needed', needed)}
      {bar('The pool had', available)}
    </dl>
  );
}

function Finding({
  diagnosis,
  variants,
  hasCulprit,
}: {
  diagnosis: Diagnosis;
  variants: Variant[];
  hasCulprit: boolean;
}) {
  const { cause, headline, evidence, remedy, threadsNeeded, threadsAvailable } = diagnosis;
  const runs = variants.flatMap((variant) => variant.runs);
  const agreeing = runs.filter((run) => run.diagnoses.some((each) => each.cause === cause));
  return (
    <div class={cause === 'none' && !hasCulprit ? 'finding healthy' : 'finding'}>
      <p>
        <b>{headline}</b>{' '}
        {runs.length > variants.length && !variants[0]?.capacity && (
          <small>
            In {agreeing.length} of {runs.length} runs.
          </small>
        )}
      </p>
      {evidence.length > 0 && (
        <ul>
          {evidence.map((fact) => (
            <li>{fact}</li>
          ))}
        </ul>
      )}
      {remedy && <p>{remedy}</p>}
      {threadsNeeded !== null && threadsAvailable !== null && (
        <Threads needed={threadsNeeded} available={threadsAvailable} />
      )}
    </div>
  );
}

/** The evidence and the culprits, without what the evidence or the first screen has said of them. */
function Causes({ blame, variants, summary }: { blame: Blame; variants: Variant[]; summary: Summary }) {
  const { diagnoses, culprits = [] } = blame;
  const lines = variants.some(({ name }) => name === summary.subject) ? summary.lines : [];
  const readLine = (title: string) => lines.find((line) => line.title === title)?.text ?? '';
  const evidence = diagnoses.flatMap((diagnosis) => diagnosis.evidence).join();
  const isSaid = ({ share, labels }: Culprit, place: string) =>
    evidence.includes(place) ||
    (readLine('Where') === place &&
      readLine('Why').includes(percent(share)) &&
      (labels.length === 0 || variants[0]!.labels.length === 1));
  const hasTry = Boolean(readLine('Try') && culprits[0] && readLine('Where') === placeInWords(culprits[0]));
  const exception = exceptionInWords(blame);
  return (
    <div>
      {diagnoses.map((diagnosis, index) => (
        <Finding
          diagnosis={
            (index === 0 && hasTry) || diagnosis.remedy === readLine('Try')
              ? { ...diagnosis, remedy: undefined }
              : diagnosis
          }
          variants={variants}
          hasCulprit={culprits.length > 0}
        />
      ))}
      {culprits.map((culprit) => {
        const place = placeInWords(culprit);
        const text = place && isSaid(culprit, place) ? culprit.source && `${place}:` : culpritInWords(culprit);
        return (
          text && (
            <p class="culprit">
              {text} {culprit.source && <code>{culprit.source}</code>}
            </p>
          )
        );
      })}
      {exception && !readLine('Why').includes(exception) && <p class="culprit">{exception}</p>}
    </div>
  );
}

/** Each variant's diagnoses. Variants with the very same words share an entry. */
export function Diagnoses({ report, summary }: { report: Report; summary: Summary }) {
  const diagnosed = explainedRuns(report).filter(({ run }) => run.diagnoses.length > 0);
  return (
    <div class="diagnoses">
      {groupedBy(diagnosed, ({ run }) => JSON.stringify([run.diagnoses, run.culprits, exceptionInWords(run)])).map(
        ([, alike]) => (
          <article>
            <h3>
              {alike.map(({ variant }) => (
                <span>
                  <Swatch {...styleVariant(report, variant)} />
                  {variant.name}{' '}
                </span>
              ))}
            </h3>
            <Causes blame={alike[0]!.run} variants={alike.map(({ variant }) => variant)} summary={summary} />
          </article>
        ),
      )}
    </div>
  );
}

export function factText({ where, text }: Fact) {
  return (
    <>
      {text} {where !== null && <small>In {where}.</small>}
    </>
  );
}

function warningItem({ more, ...first }: WarningGroup) {
  return (
    <li>
      {factText(first)}
      {more && (
        <details>
          <summary>{more.summary}</summary>
          <ul>{more.warnings.map(warningItem)}</ul>
        </details>
      )}
    </li>
  );
}

export function Warnings({ groups }: { groups: WarningGroup[] }) {
  return <ul class="warnings">{groups.map(warningItem)}</ul>;
}
