#include <doctest/doctest.h>

#include <random>

#include "support/refusals.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

TEST_CASE("match prints what grep does, and exits as it does") {
  const Shell shell;
  std::mt19937_64 random(first_seed());
  std::string text(20'000, ' ');
  for (char& byte : text) byte = std::string_view("aabbcAB\n\r\xE9\0", 11)[random() % 11];
  shell.write("a", text);
  shell.write("b", "abc\n\nlast ab");
  shell.write("patterns", "abab\nbAb\ncc\r\nbabb");
  for (const std::string arguments :
       {"ab a", "-n abc a b", "-in ABa a", "-v a a b", "-c aab a b /dev/null", "-nf patterns a", "-civ -f patterns a",
        "-e aaba -e ab -e b a", "-n '' b", "-c zz a", "zz a", "-f /dev/null b", "-vf /dev/null b", "ab b - <b"}) {
    CAPTURE(arguments);
    const Shell::Outcome ours = shell.run("octad match --workers 3 " + arguments);
    const Shell::Outcome theirs = shell.run("grep -aF " + arguments);
    CHECK(ours.status == theirs.status);
    CHECK((ours.out == theirs.out));
  }
}

TEST_CASE("pageviews counts views and distinct clients, and says what it skipped") {
  const Shell shell;
  shell.write("log", R"(10.0.0.1 - - [01/Jan/2020:00:00:00 +0000] "GET /b?x=1 HTTP/1.1" 200 5
10.0.0.1 - some one [01/Jan/2020:00:00:01 +0000] "POST /b HTTP/1.0" 200 5 "-" "say \"GET /c\""
::1 - - [01/Jan/2020:00:00:02 +0000] "GET /b" 200 5
10.0.0.2 - - [01/Jan/2020:00:00:03 +0000] "GET /z y HTTP/1.1" 404 -
10.0.0.2 - - [01/Jan/2020:00:00:04 +0000] "HEAD /a HTTP/2.0" 304 -
10.0.0.3 - - [01/Jan/2020:00:00:05 +0000] "\x16\x03 \x01" 400 -
10.0.0.3 - - [01/Jan/2020:00:00:06 +0000] "GET /cut
)");
  const Shell::Outcome outcome = shell.run("octad pageviews log");
  CHECK(outcome.out == "/b\t3\t2\n/a\t1\t1\n/z y\t1\t1\n");
  CHECK(outcome.errors == "octad: warning: 2 lines without a request were skipped\n");
  CHECK(shell.output_of("octad pageviews --top 2 log") == "/b\t3\t2\n/a\t1\t1\n");
  CHECK(shell.output_of("sed 's/^/ host:80 /' log | octad pageviews") == outcome.out);
  CHECK(shell.output_of("octad pageviews").empty());
  check_refusals(shell, {{"echo 'a - - [b] \"GET  HTTP/1.1\"' | octad pageviews", "no line holds a request"}});
}

TEST_CASE("a visitor is the client, whatever stands before it, and however its address is written") {
  const Shell shell;
  std::string log;
  for (const std::string start :
       {"10.0.0.1", "10.0.0.1:50123", "example.org 10.0.0.1", "example.org:443 10.0.0.1", "10.0.0.1, 10.9.9.9",
        "Jan  1 00:00:00 web nginx[7]: 10.0.0.1", "web_1  | 10.0.0.1", "::ffff:10.0.0.1", "2001:db8::1",
        "[2001:db8::1]:443", "example.org client.example.net", "client.example.net"})
    log += start + " - - [01/Jan/2020:00:00:00 +0000] \"GET / HTTP/1.1\" 200 5\n";
  shell.write("log", log);
  CHECK(shell.output_of("octad pageviews log") == "/\t12\t3\n");
}

TEST_CASE("match typed as for grep -o keeps the log") {
  const Shell shell;
  shell.write("log", "ERROR\n");
  const Shell::Outcome outcome = shell.run("script -qec 'octad match ERROR -o log' /dev/null");
  CHECK(outcome.status == 2);
  CHECK(outcome.out.c_str() == doctest::Contains("-o is not grep's"));
  CHECK(shell.read("log") == "ERROR\n");
}

TEST_CASE("index lists each link once for each page under a folder") {
  const Shell shell;
  shell.write("site/a.html",
              "<a href=x><A HREF=' x'><a href=''><a name=n><link href=no><!-- <a href=no> --><a href='q?a&amp;\nb'>");
  shell.write("site/sub/B.HTM", "<textarea><a href=no></textarea><template><a href=x></template><a href=caf\xE9>");
  shell.write("site/notes.txt", "<a href=no>");
  shell.write("empty/notes.txt", "");
  CHECK(shell.output_of("octad index site") ==
        "café\tsite/sub/B.HTM\nq?a&b\tsite/a.html\nx\tsite/a.html\nx\tsite/sub/B.HTM\n");
  CHECK(shell.output_of("echo '<a href=no>' | octad index empty").empty());
}

TEST_CASE("index reads pages that trip its parser, or names them") {
  const Shell shell;
  shell.write("a", "<table><svg><title><![CDATA[x]]> </title></svg></table><a href=u>");
  shell.write("b", "<svg><a xlink:href=x href=y></svg>");
  shell.write("c", "<a href=v><table><math><th><mi><select></table>");
  CHECK(shell.output_of("octad index a b c") == "u\ta\nv\tc\ny\tb\n");
  check_refusals(shell, {{"seq 3000 | sed 's/.*/<p><font size=&>x/' >fonts; octad index fonts",
                          "fonts: the page has too many unclosed tags"}});
}

TEST_CASE("index refuses the pages that would take quadratic time, and no long page of an ordinary shape") {
  const Shell shell;
  const std::string repeat = "repeat() { seq 30000 | sed \"s|.*|$1|\"; }; ";
  check_refusals(shell,
                 {{repeat + "repeat '<div></span>' >deep; octad index deep", "deep: its elements nest more than 20000"},
                  {repeat + "repeat '<ul><li>' >lists; octad index lists", "lists: its elements nest"},
                  {repeat + "(echo '<a'; repeat 'b&=\\x22>\\x22') >wide; octad index wide",
                   "wide: a tag has more than 10000 attributes"}});
  for (const std::string part : {"<tr><td><span>x<td><font>y", "<li><span>x<br><p>y", "<div><i>x</i></div><path/>",
                                 "<!-- <div> -->", "<script>a<b; \\x22<div>\\x22</script>"}) {
    const std::string page = "(echo '<a href=u></a><table>'; repeat '" + part + "') >page; octad index page";
    CHECK(shell.output_of(repeat + page) == "u\tpage\n");
  }
}

TEST_CASE("the examples give the answers that are known for them") {
  const Shell shell;
  CHECK(shell.output_of("example-join") == "1 bakery flour\n1 bakery yeast\n3 school chalk\n");
  CHECK(shell.output_of("example-lookup_join") == "north 2450000\nsouth 1225000\n");
  // The second read is the reverse complement of the first's last 21 bases, and the third is too short between its Ns.
  CHECK(shell.output_of(
            "printf '%s\\n' GAAAAAAAAAACCCCCCCCCCT AGGGGGGGGGGTTTTTTTTTT AAAAAAAAAANAAAAAAAAAAAA | example-kmers") ==
        "1 1\n2 1\n");
  CHECK(shell.output_of("example-top_k") == "0: 99990 99980 99970\n1: 99991 99981 99971\n");
  CHECK(shell.output_of("example-pagerank") == "0 0.3725\n1 0.1958\n2 0.3941\n3 0.0375\n");
  CHECK(shell.output_of("printf '1:7_5,8_3\\n2:7_5\\n' | example-ratings") == "3 1\n5 2\n");
  CHECK(shell.output_of("example-service") == "25\n9592\n");
}

}  // namespace
}  // namespace octad::test
