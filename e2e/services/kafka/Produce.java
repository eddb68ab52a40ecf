import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Usage: Produce.java BROKER TOPIC CODEC... Writes 200 keyed messages with each codec, as Java's producer frames them. */
public class Produce {
  public static void main(String[] args) throws Exception {
    for (int codec = 2; codec < args.length; codec++) {
      Map<String, Object> settings =
          Map.of("bootstrap.servers", args[0], "compression.type", args[codec], "batch.size", 1000000, "linger.ms", 60000);
      try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
        for (int index = 0; index < 200; index++) {
          // Together they fill several of Snappy's and LZ4's blocks.
          String name = args[codec] + index;
          producer.send(new ProducerRecord<>(args[1], name, (name + " ").repeat(index * 2)));
        }
      }
    }
  }
}
