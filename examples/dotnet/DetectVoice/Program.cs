// Lists where somebody speaks in a WAV file, 32 ms at a time, as one would from a microphone. After `./run nuget`:
//
//   dotnet restore examples/dotnet/DetectVoice --source "$PWD/build/nuget"
//   dotnet run --no-restore --project examples/dotnet/DetectVoice silero_vad.onnx SOUND.wav
//
// The model is src/silero_vad/data/silero_vad.onnx in github.com/snakers4/silero-vad.
using System.Diagnostics;
using DetectVoice;
using Lanemath;

// The model sees each frame after the last samples of the one before.
const int Rate = 16000, Frame = 512, Context = 64;

// As in Silero's own scripts, speech starts above one probability, and ends after 100 ms below another.
const float Speech = 0.5f, Silence = 0.35f;
const int PauseFrames = 4;

if (args is not [string modelPath, string soundPath])
{
    Console.Error.WriteLine("Usage: DetectVoice silero_vad.onnx SOUND.wav");
    return 2;
}
try
{
    using var graph = Graph.Load(modelPath);
    using GraphPlan plan = graph.CreatePlan(
        new("input", [1, Context + Frame]), new("state", [2, 1, 128]), PlanInput.Constant<long>("sr", Rate));
    using GraphStream detector = plan.CreateStream(new GraphState("state", "stateN"));

    float[] sound = [.. new float[Context], .. Wav.Read(soundPath, Rate)];
    float[] probabilities = new float[(sound.Length - Context) / Frame];
    var clock = Stopwatch.StartNew();
    for (int frame = 0; frame < probabilities.Length; frame++)
    {
        // This much could run in an audio callback.
        detector.Run(sound.AsSpan(frame * Frame, Context + Frame), probabilities.AsSpan(frame, 1), realtime: true);
    }
    clock.Stop();

    PrintSpeech(probabilities);
    Console.WriteLine($"{(double)(sound.Length - Context) / Rate:F1} s of sound took {clock.Elapsed.TotalMilliseconds:F1} ms");
    return 0;
}
catch (Exception error) when (error is IOException or UnauthorizedAccessException or InvalidDataException or ArgumentException or NotSupportedException)
{
    Console.Error.WriteLine($"error: {error.Message}");
    return 1;
}

static void PrintSpeech(float[] probabilities)
{
    const double FrameSeconds = (double)Frame / Rate;
    for (int start = 0; start < probabilities.Length; start++)
    {
        if (probabilities[start] < Speech)
        {
            continue;
        }
        int end = start + 1;
        for (int next = end; next < probabilities.Length && next < end + PauseFrames; next++)
        {
            end = probabilities[next] >= Silence ? next + 1 : end;
        }
        Console.WriteLine($"speech from {start * FrameSeconds:F2} to {end * FrameSeconds:F2} s");
        start = end;
    }
}
