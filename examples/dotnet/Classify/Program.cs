// Classifies Fashion-MNIST's test images with the trained SRU. After `./run nuget`:
//
//   dotnet restore examples/dotnet/Classify --source "$PWD/build/nuget"
//   dotnet run --no-restore --project examples/dotnet/Classify \
//       examples/models/fashion_sru.safetensors /usr/share/datasets/fashion-mnist
using System.IO.Compression;
using Lanemath;

const int Side = 28; // an image is 28 steps, each one row of 28 pixels
const int Batch = 50;

if (args is not [string modelPath, string dataFolder])
{
    Console.Error.WriteLine("Usage: Classify MODEL.safetensors FASHION_MNIST_FOLDER");
    return 2;
}
byte[] pixels = Unzip(Path.Combine(dataFolder, "t10k-images-idx3-ubyte.gz"))[16..];
byte[] labels = Unzip(Path.Combine(dataFolder, "t10k-labels-idx1-ubyte.gz"))[8..];

using var checkpoint = Checkpoint.Open(modelPath);
using var model = SruModel.Load(checkpoint);
using var head = Linear.Load(checkpoint, "head.");

var x = new float[Side * Batch * Side];
var outputs = new float[Side * Batch * model.OutputSize];
var means = new float[Batch * model.OutputSize];
var scores = new float[Batch * head.OutputSize];
float[] stepWeights = Enumerable.Repeat(1f / Side, Side).ToArray();

int right = 0;
for (int first = 0; first < labels.Length; first += Batch)
{
    for (int i = 0; i < x.Length; i++)
    {
        (int step, int image, int column) = (i / (Batch * Side), i / Side % Batch, i % Side);
        x[i] = pixels[((first + image) * Side + step) * Side + column] / 255f;
    }
    model.Run(Batch, x, outputs);
    MatrixOps.MultiplyTransposed(outputs, stepWeights, means); // the mean over time
    head.Run(means, scores);
    right += scores.Chunk(head.OutputSize).Where((row, image) => row[labels[first + image]] == row.Max()).Count();
}
Console.WriteLine($"Level {LanemathRuntime.Isa}: {right} of {labels.Length} right");
return 0;

static byte[] Unzip(string path)
{
    using var file = new GZipStream(File.OpenRead(path), CompressionMode.Decompress);
    using var bytes = new MemoryStream();
    file.CopyTo(bytes);
    return bytes.ToArray();
}
