// The Mustache templates of the HTML report. {{name}} escapes its value; only `body`, which is made
// of the other templates, is inserted as it is.
#pragma once

namespace leakproof::report::templates {

inline constexpr const char* page = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{{title}}</title>
<style>
:root { color-scheme: light dark; --page: #fff; --ink: #1c2430; --soft: #5a6575; --line: #dde2e9;
  --panel: #f6f8fa; --bar: #a7b4c6; --plain: #2b5fb4; --good: #17753f; --warning: #935c00;
  --bad: #c0262d; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --ink: #e3e8ef; --soft: #9aa6b6; --line: #2d3541; --panel: #1a2029;
    --bar: #556479; --plain: #7fb0ff; --good: #5fcf8d; --warning: #e8b04c; --bad: #ff8585; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink);
  font: 16px/1.55 system-ui, "Segoe UI", Roboto, sans-serif; font-variant-numeric: tabular-nums; }
main { max-width: 58rem; margin: 0 auto; padding: 2rem clamp(.9rem, 4vw, 2rem) 4rem;
  overflow-wrap: break-word; }
h1 { font-size: clamp(1.4rem, 5vw, 1.9rem); line-height: 1.2; margin: 0 0 1.2rem; }
h2 { font-size: 1.25rem; margin: 2.4rem 0 .8rem; padding-bottom: .3rem;
  border-bottom: 1px solid var(--line); }
h3, h4, h5, h6 { font-size: 1.05rem; margin: 1.6rem 0 .5rem; }
figure { margin: 1.2rem 0; }
figcaption { font-weight: 600; font-size: .92rem; margin-bottom: .4rem; }
.plain { --tone: var(--plain); } .good { --tone: var(--good); }
.warning { --tone: var(--warning); } .bad { --tone: var(--bad); }
p:not(.plain) { padding: .6rem .9rem; border-left: 4px solid var(--tone); border-radius: 4px;
  background: color-mix(in srgb, var(--tone) 9%, transparent); }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .92rem; }
th, td { padding: .35rem .75rem; text-align: left; border-bottom: 1px solid var(--line); }
th { color: var(--soft); font-weight: 600; }
td:not(.plain), .figures dd:not(.plain) { color: var(--tone); font-weight: 600; }
.number { text-align: right; } td.number { white-space: nowrap; }
.heat th, .heat td { text-align: center; border: 1px solid var(--page); padding: .3rem .55rem; }
.heat td { min-width: 2.4rem; background: color-mix(in srgb, var(--tone) var(--heat), var(--panel)); }
.heat td:not(.plain) { color: inherit; font-weight: 400; }
.figures { display: flex; flex-wrap: wrap; gap: .6rem; }
.figures div { flex: 1 1 8rem; max-width: 100%; padding: .6rem .9rem; background: var(--panel);
  border-radius: 8px; }
.figures dt { color: var(--soft); font-size: .85rem; }
.figures dd { margin: 0; font-size: 1.4rem; font-weight: 600; }
.excerpt { border: 1px solid var(--line); border-radius: 8px; overflow: hidden; }
.excerpt + .excerpt { margin-top: -.6rem; }
.excerpt figcaption { margin: 0; padding: .45rem .8rem; font-weight: 400; background: var(--panel); }
code, pre { font: .84rem/1.55 ui-monospace, Menlo, Consolas, monospace; }
.excerpt code { color: var(--plain); margin-right: .5rem; }
pre { margin: 0; padding: .4rem 0; display: grid; overflow-x: auto; }
pre span { padding-right: 1rem; }
pre span::before { content: attr(data-line); display: inline-block; width: 3.4rem;
  padding-right: .9rem; box-sizing: border-box; text-align: right; color: var(--soft); }
pre .marked { background: color-mix(in srgb, var(--warning) 16%, transparent);
  box-shadow: inset 3px 0 var(--warning); }
svg { display: block; width: 100%; overflow: visible; font-size: 13px; }
svg text { fill: var(--soft); } svg rect { fill: var(--bar); stroke: var(--page); }
svg line { stroke: var(--line); }
svg g line { stroke: var(--tone); stroke-width: 2; } svg g circle { fill: var(--tone); }
svg g text { fill: var(--tone); font-weight: 600; paint-order: stroke; stroke: var(--page);
  stroke-width: 4px; }
.note { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .5rem 1.2rem;
  padding: 1rem 1.2rem; background: var(--panel); border-radius: 8px; }
.note dt { font-weight: 600; } .note dd { margin: 0; }
@media (max-width: 34rem) {
  .note { grid-template-columns: minmax(0, 1fr); gap: 0; } .note dd { margin-bottom: .6rem; }
  th, td { padding: .3rem .45rem; } .heat td { min-width: 0; } .heat th, .heat td { padding: .3rem; }
}
</style>
</head>
<body>
<main>
<h1>{{title}}</h1>
{{{body}}}</main>
</body>
</html>
)";

inline constexpr const char* heading = "<h{{level}}>{{text}}</h{{level}}>\n";

inline constexpr const char* paragraph = "<p class=\"{{tone}}\">{{text}}</p>\n";

inline constexpr const char* list = "<ul>{{#items}}<li>{{text}}</li>{{/items}}</ul>\n";

inline constexpr const char* table = R"(<figure><figcaption>{{title}}</figcaption>
<div class="scroll"><table>
<thead><tr>{{#columns}}<th class="{{align}}">{{text}}</th>{{/columns}}</tr></thead>
<tbody>{{#rows}}<tr>{{#cells}}<td class="{{tone}} {{align}}">{{text}}</td>{{/cells}}</tr>
{{/rows}}</tbody></table></div></figure>
)";

inline constexpr const char* confusion = R"(<figure><figcaption>{{title}}</figcaption>
<div class="scroll"><table class="heat">
<thead><tr><th></th><th colspan="{{size}}">predicted</th></tr>
<tr><th>true</th>{{#rows}}<th>{{label}}</th>{{/rows}}</tr></thead>
<tbody>{{#rows}}<tr><th>{{label}}</th>
{{#cells}}<td class="{{tone}}" style="--heat: {{heat}}">{{text}}</td>{{/cells}}</tr>
{{/rows}}</tbody></table></div></figure>
)";

inline constexpr const char* figures = R"(<dl class="figures">
{{#figures}}<div><dt>{{label}}</dt><dd class="{{tone}}">{{text}}</dd></div>{{/figures}}
</dl>
)";

inline constexpr const char* excerpt = R"(<figure class="excerpt">
<figcaption><code>{{location}}</code> {{caption}}</figcaption>
<pre>{{#lines}}<span class="{{kind}}" data-line="{{line}}">{{text}}</span>{{/lines}}</pre></figure>
)";

// Horizontal positions are percentages, so a chart fits any width while its text keeps its size.
inline constexpr const char* chart = R"(<figure><figcaption>{{title}}</figcaption>
<svg role="img" aria-label="{{description}}" height="{{height}}">
{{#ticks}}<line x1="{{x}}" x2="{{x}}" y1="{{top}}" y2="{{base}}"/>
<text x="{{x}}" y="{{base}}" dy="17" text-anchor="middle">{{text}}</text>
{{/ticks}}<line x1="0" x2="100%" y1="{{base}}" y2="{{base}}"/>
<text x="50%" y="{{base}}" dy="36" text-anchor="middle">{{axis}}</text>
{{#bars}}<rect x="{{x}}" y="{{y}}" width="{{width}}" height="{{rise}}"><title>{{text}}</title></rect>
{{/bars}}{{#marks}}<g class="{{tone}}"><line x1="{{x}}" x2="{{x}}" y1="{{y}}" y2="{{base}}"/></g>
{{/marks}}{{#marks}}<g class="{{tone}}">
<text x="{{x}}" y="{{y}}" dx="{{shift}}" dy="11" text-anchor="{{anchor}}">{{text}}</text></g>
{{/marks}}{{#intervals}}<g class="{{tone}}"><text y="{{y}}" dy="-13">{{text}}</text>
<line x1="{{from}}" x2="{{to}}" y1="{{y}}" y2="{{y}}"/><circle cx="{{x}}" cy="{{y}}" r="5"/></g>
{{/intervals}}</svg></figure>
)";

inline constexpr const char* note = R"(<dl class="note">
{{#lines}}<dt>{{label}}</dt><dd>{{text}}</dd>
{{/lines}}</dl>
)";

} // namespace leakproof::report::templates
