using static System.Buffers.Binary.BinaryPrimitives;

namespace DetectVoice;

/// <summary>The sound in a WAV file.</summary>
internal static class Wav
{
    private const int Integer = 1, Floating = 3, Extensible = 0xFFFE;
    private const int LowestRate = 4000, HighestRate = 768000;
    private const string Advice = "Convert it, as with `ffmpeg -i IN -c:a pcm_s16le OUT.wav`";

    /// <summary>A program that writes to a pipe cannot know the size, and puts in one of at least this.</summary>
    private const long UnknownSize = 0x7FFF0000;

    /// <summary>Reads integer or floating-point samples, averages the channels, and resamples them to a rate.</summary>
    public static float[] Read(string path, int rate)
    {
        ReadOnlySpan<byte> file = File.ReadAllBytes(path);
        if (file.Length < 12 || !file.StartsWith("RIFF"u8) || !file[8..].StartsWith("WAVE"u8))
        {
            throw new InvalidDataException($"{path} is not a RIFF WAV file. {Advice}");
        }
        Format? format = null;

        // A chunk is a name, a size, and that many bytes padded to an even number.
        for (ReadOnlySpan<byte> chunk = file[12..]; chunk.Length >= 8;)
        {
            ReadOnlySpan<byte> rest = chunk[8..];
            bool isData = chunk.StartsWith("data"u8);
            long stated = ReadUInt32LittleEndian(chunk[4..]);
            if (stated > rest.Length && !(isData && stated >= UnknownSize))
            {
                break;
            }
            int length = (int)Math.Min(stated, rest.Length);
            if (chunk.StartsWith("fmt "u8))
            {
                format = ParseFormat([.. rest[..length], .. new byte[40]], path);
            }
            else if (isData && format is not null)
            {
                float[] mono = DecodeAll(rest[..length], format, path);
                return format.Rate == rate ? mono : Resample(mono, format.Rate, rate);
            }
            chunk = rest[Math.Min(length + (length % 2), rest.Length)..];
        }
        throw new InvalidDataException($"{path} is cut short or damaged: it lacks a format followed by all its samples");
    }

    private static Format ParseFormat(byte[] chunk, string path)
    {
        int Field(int offset) => ReadUInt16LittleEndian(chunk.AsSpan(offset));
        var format = new Format(Field(Field(0) == Extensible ? 24 : 0), Field(2), ReadUInt32LittleEndian(chunk.AsSpan(4)), (Field(14) + 7) / 8);
        string? fault = format switch
        {
            not ({ Encoding: Integer, Width: >= 1 and <= 4 } or { Encoding: Floating, Width: 4 or 8 }) =>
                $"has encoding {format.Encoding}; expected plain integers or floats. {Advice}",
            _ when format.Channels == 0 || Field(12) != format.Channels * format.Width => "is damaged: its frames' size does not fit its channels",
            { Rate: < LowestRate or > HighestRate } => $"has a rate of {format.Rate} Hz; expected {LowestRate} to {HighestRate}",
            _ => null,
        };
        return fault is null ? format : throw new InvalidDataException($"{path} {fault}");
    }

    private static double Decode(ReadOnlySpan<byte> bytes, Format format) => (format.Encoding, format.Width) switch
    {
        (Floating, 4) => ReadSingleLittleEndian(bytes),
        (Floating, _) => ReadDoubleLittleEndian(bytes),
        (_, 1) => (bytes[0] / 128.0) - 1,
        (_, 2) => ReadInt16LittleEndian(bytes) / 32768.0,
        (_, 3) => (((sbyte)bytes[2] << 16) | ReadUInt16LittleEndian(bytes)) / 8388608.0,
        _ => ReadInt32LittleEndian(bytes) / 2147483648.0,
    };

    private static float[] DecodeAll(ReadOnlySpan<byte> bytes, Format format, string path)
    {
        float[] mono = new float[bytes.Length / (format.Channels * format.Width)];
        for (int i = 0; i < mono.Length; i++)
        {
            for (int channel = 0; channel < format.Channels; channel++, bytes = bytes[format.Width..])
            {
                mono[i] += (float)(Decode(bytes, format) / format.Channels);
            }
            if (!float.IsFinite(mono[i]))
            {
                throw new InvalidDataException($"{path} is damaged: sample {i} is not finite");
            }
        }
        return mono.Length > 0 ? mono : throw new InvalidDataException($"{path} has no sound");
    }

    /// <summary>With a windowed sinc, which also removes what the lower of the two rates cannot hold.</summary>
    private static float[] Resample(float[] sound, double from, double to)
    {
        const int Lobes = 8, StepsInLobe = 512;
        double[] filter =
        [
            1,
            .. Enumerable.Range(1, Lobes * StepsInLobe).Select(i => Math.PI * i / StepsInLobe).Select(x => Math.Sin(x) / x * (1 + Math.Cos(x / Lobes)) / 2),
        ];
        double band = Math.Min(1, to / from);
        float[] result = new float[(long)Math.Ceiling(sound.Length * to / from)];
        for (int i = 0; i < result.Length; i++)
        {
            double centre = i * from / to, end = Math.Min(sound.Length, centre + (Lobes / band));
            for (int j = (int)Math.Max(0, Math.Ceiling(centre - (Lobes / band))); j < end; j++)
            {
                result[i] += (float)(band * filter[(int)Math.Round(Math.Abs(j - centre) * band * StepsInLobe)] * sound[j]);
            }
        }
        return result;
    }

    /// <summary>The width is that of a sample, in bytes.</summary>
    private sealed record Format(int Encoding, int Channels, long Rate, int Width);
}
