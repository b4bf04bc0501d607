<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jevparity">
<testsuite name="acme" tests="2" failures="0" errors="0" skipped="1">
<testcase classname="acme" name="fixture/hardened"><skipped message="canonical.bytes (MUST) known: HTML escaping [Fixed in 2.0.]">canonical.bytes (MUST) known: HTML escaping [Fixed in 2.0.]
First difference at byte 201, in $.questions._owner.criteria.alpha
    after:    Zoë&#34;,&#34;_spare&#34;:&#34;A &amp; B&#34;,&#34;alpha&#34;:&#34;
    expected: &lt;none&gt;&#34;},&#34;instructions&#34;:&#34;Who own
    seen:     \u003cnone&gt;&#34;},&#34;instructions&#34;:&#34;Wh
    SHA-256:  expected bef22f0b5f03d9d3, seen 228883dc094fb23c
State: {&#34;command&#34;: &#34;test 1 &lt; 2 &amp;&amp; echo &#39;café&#39; &gt; out&#34;, &#34;~&lt;fresh&gt;&#34;: true}
Questions: {&#34;risk&#34;: {&#34;type&#34;: &#34;score&#34;, &#34;instructions&#34;: &#34;Is &lt;script&gt; &amp; co. risky in a café, or in 東京?&#34;, &#34;criteria&#34;: [&#34;trivial&#34;, &#34;moderate&#34;, &#34;alarming&#34;, &#34;catastrophic&#34;]}, &#34;absent&#34;: {&#34;type&#34;: &#34;noul&#34;, &#34;instructions&#34;: &#34;Is a &gt; b?&#34;}, &#34;Empty&#34;: {&#34;type&#34;: &#34;noul&#34;, &#34;instructions&#34;: &#34;Is it naïve?&#34;, &#34;criteria&#34;: {&#34;true&#34;: &#34;&#34;, &#34;false&#34;: &#34;&#34;}}, &#34;_owner&#34;: {&#34;type&#34;: &#34;choice&#34;, &#34;instructions&#34;: &#34;Who owns R&amp;D?&#34;, &#34;criteria&#34;: {&#34;alpha&#34;: &#34;&lt;none&gt;&#34;, &#34;Zulu&#34;: &#34;Zoë&#34;, &#34;_spare&#34;: &#34;A &amp; B&#34;, &#34;Beta&#34;: &#34;Ünit&#34;}}}
Request 1:
    POST /v1/systemone
    {&#34;model&#34;:&#34;jev-latest&#34;,&#34;questions&#34;:{&#34;Empty&#34;:{&#34;criteria&#34;:{&#34;false&#34;:&#34;&#34;,&#34;true&#34;:&#34;&#34;},&#34;instructions&#34;:&#34;Is it naïve?&#34;,&#34;type&#34;:&#34;noul&#34;},&#34;_owner&#34;:{&#34;criteria&#34;:{&#34;Beta&#34;:&#34;Ünit&#34;,&#34;Zulu&#34;:&#34;Zoë&#34;,&#34;_spare&#34;:&#34;A &amp; B&#34;,&#34;alpha&#34;:&#34;\u003cnone&gt;&#34;},&#34;instructions&#34;:&#34;Who owns R&amp;D?&#34;,&#34;type&#34;:&#34;choice&#34;},&#34;absent&#34;:{&#34;instructions&#34;:&#34;Is a &gt; b?&#34;,&#34;type&#34;:&#34;noul&#34;},&#34;risk&#34;:{&#34;criteria&#34;:[&#34;trivial&#34;,&#34;moderate&#34;,&#34;alarming&#34;,&#34;catastrophic&#34;],&#34;instructions&#34;:&#34;Is \u003cscript&gt; &amp; co. risky in a café, or in 東京?&#34;,&#34;type&#34;:&#34;score&#34;}},&#34;state&#34;:{&#34;command&#34;:&#34;test 1 &lt; 2 &amp;&amp; echo &#39;café&#39; &gt; out&#34;,&#34;~&lt;fresh&gt;&#34;:true}}
Reply 1:
    200
    {&#34;model&#34;:&#34;jev-1.13.0-&lt;fresh&gt;&#34;,&#34;answers&#34;:{
       &#34;risk&#34;: {
        &#34;type&#34;: &#34;score&#34;,
        &#34;score&#34;: 0.5,
        &#34;legend&#34;: {
         &#34;0&#34;: &#34;trivial&#34;,
         &#34;1&#34;: &#34;moderate&#34;,
         &#34;2&#34;: &#34;alarming&#34;,
         &#34;3&#34;: &#34;catastrophic&#34;
        },
        &#34;probabilities&#34;: {
         &#34;0&#34;: 0.6,
         &#34;1&#34;: 0.3,
         &#34;2&#34;: 0.1,
         &#34;3&#34;: 0
        },
        &#34;confidence&#34;: 0.5
       },
       &#34;absent&#34;: {
        &#34;type&#34;: &#34;noul&#34;,
        &#34;noul&#34;: 0.12
       },
       &#34;Empty&#34;: {
        &#34;type&#34;: &#34;noul&#34;,
        &#34;noul&#34;: 0.5
       },
       &#34;_owner&#34;: {
        &#34;type&#34;: &#34;choice&#34;,
        &#34;choice&#34;: &#34;Zulu&#34;,
        &#34;probabilities&#34;: {
         &#34;alpha&#34;: 0.1,
         &#34;Zulu&#34;: 0.7,
         &#34;_spare&#34;: 0.05,
         &#34;Beta&#34;: 0.15
        },
        &#34;confidence&#34;: 0.6
       }
      },&#34;usage&#34;:{
       &#34;input_tokens&#34;: 212,
       &#34;output_tokens&#34;: 0
      }}
The SDK returned: {&#34;model&#34;: &#34;jev-1.13.0-&lt;fresh&gt;&#34;, &#34;answers&#34;: {&#34;risk&#34;: {&#34;type&#34;: &#34;score&#34;, &#34;score&#34;: 0.5, &#34;probabilities&#34;: {&#34;0&#34;: 0.6, &#34;1&#34;: 0.3, &#34;2&#34;: 0.1, &#34;3&#34;: 0}, &#34;confidence&#34;: 0.5, &#34;legend&#34;: {&#34;0&#34;: &#34;trivial&#34;, &#34;1&#34;: &#34;moderate&#34;, &#34;2&#34;: &#34;alarming&#34;, &#34;3&#34;: &#34;catastrophic&#34;}}, &#34;absent&#34;: {&#34;type&#34;: &#34;noul&#34;, &#34;noul&#34;: 0.12}, &#34;Empty&#34;: {&#34;type&#34;: &#34;noul&#34;, &#34;noul&#34;: 0.5}, &#34;_owner&#34;: {&#34;type&#34;: &#34;choice&#34;, &#34;choice&#34;: &#34;Zulu&#34;, &#34;probabilities&#34;: {&#34;alpha&#34;: 0.1, &#34;Zulu&#34;: 0.7, &#34;_spare&#34;: 0.05, &#34;Beta&#34;: 0.15}, &#34;confidence&#34;: 0.6}}, &#34;usage&#34;: {&#34;input_tokens&#34;: 212, &#34;output_tokens&#34;: 0}, &#34;calibrated&#34;: true}</skipped></testcase>
<testcase classname="acme" name="state/number-spellings"/>
</testsuite>
<testsuite name="verdict" tests="1" failures="0" errors="0" skipped="0">
<testcase classname="jevparity" name="verdict"></testcase>
</testsuite>
</testsuites>
