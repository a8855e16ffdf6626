// A Perudo bot in Java. It never claims more than it expects to be there.
// Build it with: javac -d classes Starter.java && jar cfe starter.jar Starter -C classes .
// Replies go to standard output. To log, use System.err.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class Starter {
    /** The dice in hand that count as the face, and the average among the hidden ones. */
    static double expected(Json turn, int face) {
        boolean wild = face != 1 && turn.get("palifico").text.equals("false");
        int held = 0, hidden = -turn.get("dice").items.size();
        for (Json count : turn.get("dice_counts").items) hidden += count.number();
        for (Json die : turn.get("dice").items) {
            if (die.number() == face || (wild && die.number() == 1)) held++;
        }
        return held + hidden / (wild ? 3.0 : 6.0);
    }

    static double slack(Json turn, Json range) {
        return expected(turn, range.get("face").number()) - range.get("min").number();
    }

    // A first `+` on strings takes the JVM tens of milliseconds, so this uses a builder.
    static StringBuilder play(Json turn) {
        Json last = null, best = null;
        for (Json bid : turn.get("bids").items) last = bid;
        for (Json range : turn.get("legal").items) {
            if (best == null || slack(turn, range) > slack(turn, best)) best = range;
        }
        boolean doubtful = last != null
                && last.get("quantity").number() > expected(turn, last.get("face").number()) + 0.5;
        StringBuilder reply = new StringBuilder("{\"id\":").append(turn.get("id").text);
        if (best == null || doubtful) return reply.append(",\"action\":\"dudo\"}");
        return reply.append(",\"action\":\"bid\",\"quantity\":").append(best.get("min").text)
                .append(",\"face\":").append(best.get("face").text).append("}");
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            Json message = new Json(line, 0);
            String type = message.get("type").text;
            if (type.equals("hello")) System.out.println("{\"type\":\"ready\"}");
            if (type.equals("turn")) System.out.println(play(message));
        }
    }

    /** Just enough JSON for the arena's messages. For more, put a library in the jar. */
    static class Json {
        final Map<String, Json> fields = new HashMap<>();
        final List<Json> items = new ArrayList<>();
        final int end;
        String text = "";

        Json(String line, int start) {
            int at = start;
            char opener = line.charAt(at);
            if (opener == '{' || opener == '[') {
                for (at++; "]}".indexOf(line.charAt(at)) < 0; ) {
                    Json item = new Json(line, line.charAt(at) == ',' ? at + 1 : at);
                    if (opener == '{') fields.put(item.text, item = new Json(line, item.end + 1));
                    items.add(item);
                    at = item.end;
                }
                at++;
            } else if (opener == '"') {
                for (at++; line.charAt(at) != '"'; at++) if (line.charAt(at) == '\\') at++;
                text = line.substring(start + 1, at++);
            } else {
                while (",]}".indexOf(line.charAt(at)) < 0) at++;
                text = line.substring(start, at);
            }
            end = at;
        }

        Json get(String name) { return fields.get(name); }

        int number() { return Integer.parseInt(text); }
    }
}
