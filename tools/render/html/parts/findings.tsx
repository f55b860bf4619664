import { culpritInWords, exceptionInWords } from '../../../model/culprit-words.js';
import type { Report, Variant } from '../../../model/report.js';
import type { Diagnosis } from '../../../model/run.js';
import { number } from '../../../text/words.js';
import { styleVariant } from '../../common/looks.js';
import { explainedRuns, groupedBy, type Fact } from '../../common/runs.js';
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

/** The typical run's diagnoses for each variant. Variants with the very same words share an entry. */
export function Diagnoses({ report, isNews }: { report: Report; isNews: (text: string) => boolean }) {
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
            <div>
              {alike[0]?.run.diagnoses.map((diagnosis) => (
                <Finding
                  diagnosis={isNews(diagnosis.remedy ?? '') ? diagnosis : { ...diagnosis, remedy: undefined }}
                  variants={alike.map(({ variant }) => variant)}
                  hasCulprit={Boolean(alike[0]?.run.culprits?.length)}
                />
              ))}
              {alike[0]?.run.culprits?.map((culprit) => (
                <p class="culprit">
                  {culpritInWords(culprit)} {culprit.source && <code>{culprit.source}</code>}
                </p>
              ))}
              {[exceptionInWords(alike[0]!.run)].map((text) => text && isNews(text) && <p class="culprit">{text}</p>)}
            </div>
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
